package io.waybill.stomp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;

/** A socket on which a test spells out each frame. It escapes nothing, so tests see what is on the wire. */
final class StompTestClient implements AutoCloseable {

    private static final int READ_TIMEOUT_MS = 30_000;

    record Received(String command, Map<String, String> headers, String body) {}

    private final Socket socket;
    private final InputStream in;

    StompTestClient(InetSocketAddress address) throws IOException {
        socket = new Socket(address.getAddress(), address.getPort());
        socket.setSoTimeout(READ_TIMEOUT_MS);
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
    }

    void write(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
    }

    void frame(String command, String... headers) throws IOException {
        write(head(command, headers) + "\n\0");
    }

    void send(String destination, String body, String... headers) throws IOException {
        write(head("SEND\ndestination:" + destination, headers) + "\n" + body + "\0");
    }

    /** Waits for the frame's receipt, which must be the next thing to come. */
    void confirmed(String command, String... headers) throws IOException {
        frame(command + "\nreceipt:r", headers);
        assertThat(expect("RECEIPT").headers()).containsEntry("receipt-id", "r");
    }

    Received expect(String command) throws IOException {
        String found = readUntil('\n');
        while (found.isEmpty()) {
            found = readUntil('\n');
        }
        Map<String, String> headers = new HashMap<>();
        for (String line = readUntil('\n'); !line.isEmpty(); line = readUntil('\n')) {
            int colon = line.indexOf(':');
            headers.put(line.substring(0, colon), line.substring(colon + 1));
        }
        byte[] counted = in.readNBytes(Integer.parseInt(headers.getOrDefault("content-length", "0")));
        var frame = new Received(found, headers, new String(counted, UTF_8) + readUntil('\0'));
        assertThat(found).as("%s", frame).isEqualTo(command);
        return frame;
    }

    void expectEnd() throws IOException {
        assertThat(new String(in.readAllBytes(), UTF_8)).isBlank();
    }

    private static String head(String command, String... headers) {
        return command + "\n" + (headers.length == 0 ? "" : String.join("\n", headers) + "\n");
    }

    private String readUntil(char end) throws IOException {
        var bytes = new ByteArrayOutputStream();
        for (int next = in.read(); next != end; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the broker closed the connection");
            }
            bytes.write(next);
        }
        return bytes.toString(UTF_8);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
