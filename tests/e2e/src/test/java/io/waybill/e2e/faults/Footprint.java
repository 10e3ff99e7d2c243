package io.waybill.e2e.faults;

import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.process.Program;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a broker's process takes from its machine, as Linux and the JDK's jcmd tell it. */
record Footprint(long liveHeapKb, long residentKb, long fileHandles, long threads, long diskKb) {

    /** It causes a full collection. */
    static Footprint of(BrokerFixture broker) throws IOException {
        String classes = Program.jdkTool("jcmd", "" + broker.pid(), "GC.class_histogram")
                .run()
                .out();
        String status = Files.readString(Path.of("/proc/" + broker.pid() + "/status"));
        return new Footprint(
                number(classes, "Total\\s+\\d+") / 1024,
                number(status, "VmRSS:"),
                fileHandles(broker),
                number(status, "Threads:"),
                bytesIn(broker.data().toFile()) / 1024);
    }

    static long fileHandles(BrokerFixture broker) throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/" + broker.pid() + "/fd"))) {
            return open.count();
        }
    }

    private static long number(String text, String after) {
        Matcher found = Pattern.compile("(?m)^" + after + "\\s+(\\d+)").matcher(text);
        if (!found.find()) {
            throw new AssertionError("No " + after + " in: " + text);
        }
        return Long.parseLong(found.group(1));
    }

    /** A file that vanishes meanwhile has a length of 0. */
    private static long bytesIn(File file) {
        File[] inside = file.listFiles();
        return inside == null
                ? file.length()
                : Arrays.stream(inside).mapToLong(Footprint::bytesIn).sum();
    }
}
