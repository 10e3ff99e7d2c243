package io.waybill.bench.report;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Describes the Linux machine that the benchmark runs on. */
public final class MachineDescription {
    private static final double KB_PER_GB = 1_024 * 1_024;

    private MachineDescription() {}

    public static String describe(FileStore disk) throws IOException {
        return String.format(
                Locale.ROOT,
                "Machine: %d cores (%s) shared by client and broker, %.0f GB, data on %s (%s), Linux %s, %s %s;"
                        + " load average before the run %s",
                Runtime.getRuntime().availableProcessors(),
                field("/proc/cpuinfo", "model name", System.getProperty("os.arch")),
                Long.parseLong(field("/proc/meminfo", "MemTotal", "0").replaceAll("\\D", "")) / KB_PER_GB,
                disk.name(),
                disk.type(),
                System.getProperty("os.version"),
                System.getProperty("java.vm.name"),
                System.getProperty("java.version"),
                Files.readAllLines(Path.of("/proc/loadavg")).get(0).split(" ", 2)[0]);
    }

    private static String field(String file, String name, String fallback) throws IOException {
        return Files.readAllLines(Path.of(file)).stream()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(fallback);
    }
}
