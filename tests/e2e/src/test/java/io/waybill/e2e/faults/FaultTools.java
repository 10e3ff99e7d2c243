package io.waybill.e2e.faults;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds what causes the faults. Without it a test is skipped, except in CI, where that would hide a gap. */
final class FaultTools {

    private FaultTools() {}

    static String onPath(String name) {
        return first(name, Arrays.stream(System.getenv("PATH").split(File.pathSeparator)), name);
    }

    static String libfaketime() {
        Stream<String> folders =
                Stream.of("lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64", "lib", "local/lib");
        return first("libfaketime", folders.map(folder -> "/usr/" + folder), "faketime/libfaketimeMT.so.1");
    }

    static void needLinux() {
        first("Linux", Stream.of("/proc"), "self/limits");
    }

    static RuntimeException missing(String need) {
        String message = "This test needs " + need;
        return Boolean.parseBoolean(System.getenv("CI"))
                ? new IllegalStateException(message)
                : new TestAbortedException(message);
    }

    private static String first(String need, Stream<String> folders, String file) {
        return folders.map(folder -> Path.of(folder, file))
                .filter(Files::exists)
                .map(Path::toString)
                .findFirst()
                .orElseThrow(() -> missing(need));
    }
}
