package io.waybill.support.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;

/** A frame from the broker. Its headers are as they were on the wire, escapes included. */
public record ReceivedFrame(String command, Map<String, String> headers, byte[] body) {

    /** Passes over heart-beats, and fails if a header is repeated or is no header at all. */
    public static ReceivedFrame read(InputStream in) throws IOException {
        String command = "";
        while (command.isEmpty()) {
            command = new String(readUntil(in, '\n'), UTF_8);
        }
        Map<String, String> headers = new LinkedHashMap<>();
        for (byte[] line = readUntil(in, '\n'); line.length > 0; line = readUntil(in, '\n')) {
            String[] pair = new String(line, UTF_8).split(":", 2);
            assertThat(pair).as("a header's name and value").hasSize(2);
            assertThat(headers.put(pair[0], pair[1]))
                    .as("an earlier " + pair[0])
                    .isNull();
        }
        String length = headers.get("content-length");
        byte[] body = length == null ? readUntil(in, 0) : in.readNBytes(Integer.parseInt(length));
        if (length != null) {
            assertThat(in.read()).as("the byte after the body").isZero();
        }
        return new ReceivedFrame(command, headers, body);
    }

    private static byte[] readUntil(InputStream in, int end) throws IOException {
        var bytes = new ByteArrayOutputStream();
        for (int next = in.read(); next != end; next = in.read()) {
            if (next < 0) {
                throw new EOFException("The broker closed the connection");
            }
            bytes.write(next);
        }
        return bytes.toByteArray();
    }

    public String header(String name) {
        return headers.get(name);
    }

    public String text() {
        return new String(body, UTF_8);
    }

    @Override
    public String toString() {
        return command + " " + headers + " " + text();
    }
}
