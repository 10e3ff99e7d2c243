package io.waybill.e2e.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.process.Prerequisites;
import io.waybill.support.process.Program;
import java.nio.file.Path;
import java.util.List;

/** Runs an example as its README says to, with its own script and files. */
public final class Example {
    private static final Path EXAMPLES = Path.of(System.getProperty("e2e.examples"));

    private Example() {}

    /** Returns what it printed, once it has ended well. */
    public static String run(String name) throws Exception {
        Prerequisites.onPath("bash");
        Prerequisites.onPath("curl");
        // A story is over before the optimising compiler could repay its cost.
        return Program.of(file(name, "run").toString())
                .env("JAVA_OPTS", "-XX:TieredStopAtLevel=1")
                .errorsToOutput()
                .output();
    }

    public static Path file(String example, String name) {
        return EXAMPLES.resolve(example).resolve(name).normalize();
    }

    /** The lines that were printed under the heading that starts with these words. */
    public static List<String> under(String heading, String printed) {
        assertThat(printed).contains("== " + heading);
        return printed.lines()
                .dropWhile(line -> !line.startsWith("== " + heading))
                .skip(1)
                .takeWhile(line -> !line.startsWith("== "))
                .filter(line -> !line.isBlank())
                .toList();
    }
}
