package io.waybill.server.rights;

import static io.waybill.server.classic.MonitoredFixture.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.server.classic.MonitoredFixture;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** A STOMP connection of a user whose password is its name. */
final class StompClient implements AutoCloseable {

    private final Socket socket;

    StompClient(MonitoredFixture broker, String user, String clientId) throws IOException {
        socket = new Socket(
                InetAddress.getLoopbackAddress(), broker.address("stomp").getPort());
        socket.setSoTimeout((int) PATIENCE.toMillis());
        write("CONNECT", "login:" + user, "passcode:" + user, "client-id:" + clientId);
        assertThat(read()).contains("CONNECTED");
    }

    /** All that comes up to its receipt or error. */
    String ask(String command, String... headers) throws IOException {
        write(command + "\nreceipt:done", headers);
        StringBuilder heard = new StringBuilder();
        String frame;
        do {
            frame = read();
            heard.append(frame);
        } while (frame.startsWith("MESSAGE"));
        return heard.toString();
    }

    /** Empty once the broker has closed the connection. */
    String read() throws IOException {
        StringBuilder frame = new StringBuilder();
        for (int next = socket.getInputStream().read();
                next > 0;
                next = socket.getInputStream().read()) {
            frame.append((char) next);
        }
        return frame.toString().strip();
    }

    private void write(String command, String... headers) throws IOException {
        socket.getOutputStream().write((command + "\n" + String.join("\n", headers) + "\n\n\0").getBytes(UTF_8));
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
