package io.waybill.support.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.waiting.Timeouts;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A socket that speaks STOMP one frame at a time. Headers are given as they go on the wire: {@code "name:value"}. */
public final class StompSocket implements AutoCloseable {

    private final Socket socket;
    private final InputStream in;
    private final List<ReceivedFrame> early = new ArrayList<>();
    private String version = "1.0";
    private int receipts;

    public StompSocket(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout((int) Timeouts.LIMIT.toMillis());
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream());
    }

    public static String frame(String command, String body, String... headers) {
        var text = new StringBuilder(command).append('\n');
        for (String header : headers) {
            text.append(header).append('\n');
        }
        return text.append('\n').append(body).append('\0').toString();
    }

    public static String[] join(String[] rest, String... first) {
        return Stream.concat(Arrays.stream(first), Arrays.stream(rest)).toArray(String[]::new);
    }

    /** Returns the CONNECTED. */
    public ReceivedFrame connect(String versions, String... headers) throws IOException {
        write(frame("CONNECT", "", join(headers, "accept-version:" + versions)));
        ReceivedFrame connected = next("CONNECTED");
        version = connected.header("version");
        return connected;
    }

    public void write(String text) throws IOException {
        write(text.getBytes(UTF_8));
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    /** Sends a frame and waits for its receipt. */
    public StompSocket request(String command, String... headers) throws IOException {
        return confirmed(answerTo(command, "", headers));
    }

    /** Sends a frame that must get an ERROR, and returns that. */
    public ReceivedFrame refused(String command, String... headers) throws IOException {
        ReceivedFrame answer = answerTo(command, "", headers);
        assertThat(answer.command()).as("%s", answer).isEqualTo("ERROR");
        return answer;
    }

    public StompSocket send(String destination, String body, String... headers) throws IOException {
        return confirmed(answerTo("SEND", body, join(headers, "destination:" + destination)));
    }

    public StompSocket sendAll(String destination, String... bodies) throws IOException {
        for (String body : bodies) {
            send(destination, body, "persistent:true");
        }
        return this;
    }

    /** The subscription's id is {@code s}. */
    public StompSocket subscribe(String destination, String... headers) throws IOException {
        return request("SUBSCRIBE", join(headers, "id:s", "destination:" + destination));
    }

    public StompSocket ack(ReceivedFrame message, String... headers) throws IOException {
        return request("ACK", join(headers, naming(message)));
    }

    public StompSocket nack(ReceivedFrame message, String... headers) throws IOException {
        return request("NACK", join(headers, naming(message)));
    }

    /** The headers with which this connection's version acknowledges it. */
    public String[] naming(ReceivedFrame message) {
        String id = "message-id:" + message.header("message-id");
        return switch (version) {
            case "1.0" -> new String[] {id};
            case "1.1" -> new String[] {id, "subscription:" + message.header("subscription")};
            default -> new String[] {"id:" + message.header("ack")};
        };
    }

    public void disconnect() throws IOException {
        request("DISCONNECT");
        close();
    }

    public ReceivedFrame next(String command) throws IOException {
        ReceivedFrame frame = early.isEmpty() ? ReceivedFrame.read(in) : early.remove(0);
        assertThat(frame.command()).as("%s", frame).isEqualTo(command);
        return frame;
    }

    /** The next MESSAGE, if one has begun to arrive. */
    public Optional<ReceivedFrame> poll() throws IOException {
        while (early.isEmpty()) {
            if (in.available() == 0) {
                return Optional.empty();
            }
            in.mark(1);
            if (in.read() != '\n') {
                in.reset();
                break;
            }
        }
        return Optional.of(next("MESSAGE"));
    }

    /** Receives exactly these texts next, in this order, and returns the last message. */
    public ReceivedFrame expect(String... texts) throws IOException {
        ReceivedFrame last = null;
        for (String text : texts) {
            last = next("MESSAGE");
            assertThat(last.text()).isEqualTo(text);
        }
        return last;
    }

    public void expectNothing() throws Exception {
        Thread.sleep(Timeouts.QUIET.toMillis());
        request("BEGIN", "transaction:probe").request("ABORT", "transaction:probe");
        assertThat(early).isEmpty();
    }

    public void expectHeartBeat() throws IOException {
        assertThat(in.read()).isEqualTo('\n');
    }

    /** Nothing but line ends may come first. */
    public void expectClosed() throws IOException {
        assertThat(readToEnd()).isBlank();
    }

    public String readToEnd() throws IOException {
        return new String(in.readAllBytes(), UTF_8);
    }

    /** Sends a frame, and returns its RECEIPT or ERROR. */
    public ReceivedFrame answerTo(String command, String body, String... headers) throws IOException {
        String receipt = "r" + ++receipts;
        write(frame(command, body, join(headers, "receipt:" + receipt)));
        ReceivedFrame answer = ReceivedFrame.read(in);
        for (; answer.command().equals("MESSAGE"); answer = ReceivedFrame.read(in)) {
            early.add(answer);
        }
        assertThat(answer.header("receipt-id")).as("%s", answer).isEqualTo(receipt);
        return answer;
    }

    private StompSocket confirmed(ReceivedFrame answer) {
        assertThat(answer.command()).as("%s", answer).isEqualTo("RECEIPT");
        return this;
    }

    /** Without a DISCONNECT. */
    @Override
    public void close() throws IOException {
        socket.close();
    }
}
