package io.waybill.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.Arrays;

/** A STOMP 1.2 producer on a bare socket and one thread. It asks a receipt for each message and keeps a window full. */
final class StompSender implements LoadSender {
    private static final int BUFFER_BYTES = 64 * 1_024;
    /** Enough of a frame to tell what it is, and to quote an ERROR. */
    private static final int KEPT_FRAME_BYTES = 512;

    private static final byte[] CONNECTED = "CONNECTED".getBytes(UTF_8);
    private static final byte[] RECEIPT = "RECEIPT".getBytes(UTF_8);

    private final int window;
    private final InputStream input;
    private final OutputStream output;
    private final byte[] fixedHeaders;
    private final byte[] received = new byte[BUFFER_BYTES];
    private final byte[] frame = new byte[KEPT_FRAME_BYTES];
    private int frameBytes;
    private long sent;
    private long confirmed;

    private StompSender(Socket socket, String queue, int window) throws IOException {
        this.window = window;
        input = socket.getInputStream();
        output = new BufferedOutputStream(socket.getOutputStream(), BUFFER_BYTES);
        fixedHeaders = ("SEND\ndestination:/queue/" + queue + "\npersistent:true\n").getBytes(UTF_8);
        output.write("CONNECT\naccept-version:1.2\nhost:localhost\n\n\0".getBytes(UTF_8));
        awaitFrames(CONNECTED);
    }

    static LoadSender open(LoadClient client, String queue, int window) {
        try {
            return new StompSender(client.connectToStomp(), queue, window);
        } catch (IOException e) {
            throw new IllegalStateException("no STOMP connection: " + e.getMessage(), e);
        }
    }

    @Override
    public void send(String group, byte[] body) {
        awaitReceipts(sent + 1 - window);
        String headers = "JMSXGroupID:" + group + "\nreceipt:" + ++sent + "\ncontent-length:" + body.length + "\n\n";
        try {
            output.write(fixedHeaders);
            output.write(headers.getBytes(UTF_8));
            output.write(body);
            output.write(0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void flush() {
        awaitReceipts(sent);
    }

    private void awaitReceipts(long total) {
        try {
            while (confirmed < total) {
                confirmed += awaitFrames(RECEIPT);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends what is buffered, then returns how many frames have come: at least one, and all with this command. */
    private int awaitFrames(byte[] command) throws IOException {
        output.flush();
        int frames = 0;
        while (frames == 0) {
            int length = input.read(received);
            if (length < 0) {
                throw new IOException("the broker closed a STOMP connection");
            }
            for (int i = 0; i < length; i++) {
                byte next = received[i];
                if (next == 0) {
                    endFrame(command);
                    frames++;
                } else if (frameBytes < frame.length && (frameBytes > 0 || next != '\n')) {
                    frame[frameBytes++] = next;
                }
            }
        }
        return frames;
    }

    private void endFrame(byte[] command) throws IOException {
        if (!Arrays.equals(frame, 0, Math.min(frameBytes, command.length), command, 0, command.length)) {
            throw new IOException("the broker answered " + new String(frame, 0, frameBytes, UTF_8));
        }
        frameBytes = 0;
    }
}
