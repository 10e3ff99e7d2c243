package io.waybill.support.process;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds what a test needs of its machine. Without it a test is skipped, except in CI, where that would hide a gap. */
public final class Prerequisites {

    private Prerequisites() {}

    public static String onPath(String name) {
        return first(name, Arrays.stream(System.getenv("PATH").split(File.pathSeparator)), name);
    }

    public static String libfaketime() {
        Stream<String> folders =
                Stream.of("lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib64", "lib", "local/lib");
        return first("libfaketime", folders.map(folder -> "/usr/" + folder), "faketime/libfaketimeMT.so.1");
    }

    public static void needLinux() {
        first("Linux", Stream.of("/proc"), "self/limits");
    }

    public static RuntimeException missing(String need) {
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
