package io.waybill.e2e.messages;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.waybill.support.broker.BrokerFixture;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.regex.Pattern;

/** One persistent text of any size, written piece by piece on a raw socket, so that a test can stop half way. */
final class LargeSend implements AutoCloseable {

    enum Way {
        STOMP,
        /** All in one WebSocket frame, as browsers send it. */
        WEBSOCKET,
        HTTP,
        HTTP_CHUNKED
    }

    private static final byte[] SPACES = " ".repeat(1 << 16).getBytes(ISO_8859_1);
    private static final int PATIENCE_MS = 60_000;

    private final Way way;
    private final Socket socket;
    private final DataOutputStream out;
    private int bytesLeft;

    /** The text is the label, filled up with spaces. */
    LargeSend(Way way, BrokerFixture broker, String queue, String label, int bytes) throws IOException {
        this.way = way;
        int port = switch (way) {
            case STOMP -> broker.stompPort();
            case WEBSOCKET -> broker.webSocketPort();
            case HTTP, HTTP_CHUNKED -> broker.httpPort();
        };
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(PATIENCE_MS);
        out = new DataOutputStream(socket.getOutputStream());
        String stomp = "CONNECT\n\n\0SEND\ndestination:" + queue + "\npersistent:true\nreceipt:1\n\n";
        String post = "POST /api/v1/queues/" + queue + "/messages HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                + "Content-Type: text/plain\r\n";
        switch (way) {
            case STOMP -> write(stomp);
            case WEBSOCKET -> {
                openWebSocketFrame(stomp.length() + bytes + 1L);
                write(stomp);
            }
            case HTTP -> write(post + "Content-Length: " + bytes + "\r\n\r\n");
            case HTTP_CHUNKED ->
                write(post + "Transfer-Encoding: chunked\r\n\r\n" + Integer.toHexString(bytes) + "\r\n");
        }
        write(label);
        bytesLeft = bytes - label.length();
    }

    LargeSend writeBody(int bytes) throws IOException {
        for (int left = bytes; left > 0; left -= SPACES.length) {
            out.write(SPACES, 0, Math.min(left, SPACES.length));
        }
        bytesLeft -= bytes;
        return this;
    }

    /** Writes the rest, and returns the broker's answer. */
    String finish() throws IOException {
        writeBody(bytesLeft);
        write(
                switch (way) {
                    case STOMP, WEBSOCKET -> "\0";
                    case HTTP -> "";
                    case HTTP_CHUNKED -> "\r\n0\r\n\r\n";
                });
        return readUntil("(RECEIPT|ERROR)\n.*\0$|HTTP/1.1 [245].*}$");
    }

    /** Ends the stream in the middle of the message, and waits until the broker has noticed. */
    void giveUp() throws IOException {
        socket.shutdownOutput();
        socket.getInputStream().readAllBytes();
    }

    private void openWebSocketFrame(long bytes) throws IOException {
        write("""
                GET / HTTP/1.1\r
                Host: 127.0.0.1\r
                Upgrade: websocket\r
                Connection: Upgrade\r
                Sec-WebSocket-Version: 13\r
                Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r
                \r
                """);
        readUntil("\r\n\r\n$");
        // The last fragment of a binary message, masked with zeros.
        out.writeShort(0x82FF);
        out.writeLong(bytes);
        out.writeInt(0);
    }

    private void write(String text) throws IOException {
        out.write(text.getBytes(ISO_8859_1));
    }

    private String readUntil(String regex) throws IOException {
        Pattern end = Pattern.compile(regex, Pattern.DOTALL);
        StringBuilder answer = new StringBuilder();
        int next;
        while (!end.matcher(answer).find() && (next = socket.getInputStream().read()) >= 0) {
            answer.append((char) next);
        }
        return answer.toString();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
