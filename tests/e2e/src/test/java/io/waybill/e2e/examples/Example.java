package io.waybill.e2e.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs an example as its README says to, with its own script and files. */
public final class Example {
    private static final Path EXAMPLES = Path.of(System.getProperty("e2e.examples"));
    private static final long LIMIT_SECONDS = 170;

    private Example() {}

    /** Returns what it printed, once it has ended well. */
    public static String run(String name) throws Exception {
        assumeTrue(
                System.getenv("CI") != null || (isInstalled("bash") && isInstalled("curl")),
                "The examples need bash and curl");
        Path output = Files.createTempFile("waybill-example", ".txt");
        ProcessBuilder command = new ProcessBuilder(file(name, "run").toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        // A story is over before the optimising compiler could repay its cost.
        command.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        Process process = command.start();
        try {
            boolean ended = process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS);
            String printed = Files.readString(output);
            assertThat(ended && process.exitValue() == 0)
                    .as("%s ended well:%n%s", name, printed)
                    .isTrue();
            return printed;
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroy();
            Files.delete(output);
        }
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

    private static boolean isInstalled(String program) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
    }
}
