package io.waybill.bench.broker;

import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Runs a short program to its end, and shows its output only if it fails. */
final class ExternalCommand {
    private ExternalCommand() {}

    static void run(String... words) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(words).redirectErrorStream(true).start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(String.join(" ", words) + " failed: " + output.strip());
        }
    }
}
