package io.waybill.support.client;

import io.waybill.support.waiting.Timeouts;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.UUID;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.command.WireFormatInfo;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.openwire.OpenWireFormatFactory;
import org.apache.activemq.util.ByteSequence;

/** A bare socket to the OpenWire port, for what no stock client would do. Frames are loosely encoded and uncached. */
public final class RawConnection implements AutoCloseable {

    private final Socket socket;
    private final DataInputStream input;
    private final OpenWireFormat format;
    private final ConnectionId id = new ConnectionId("ID:raw-" + UUID.randomUUID());

    public RawConnection(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout((int) Timeouts.LIMIT.toMillis());
        input = new DataInputStream(socket.getInputStream());
        OpenWireFormatFactory formats = new OpenWireFormatFactory();
        formats.setTightEncodingEnabled(false);
        formats.setCacheEnabled(false);
        formats.setStackTraceEnabled(false);
        format = (OpenWireFormat) formats.createWireFormat();
    }

    /** Negotiates the format and opens a connection. A limit of 0 means that the broker never drops it as idle. */
    public RawConnection logIn(long maxInactivityMs) throws IOException {
        WireFormatInfo offer = format.getPreferedWireFormatInfo();
        offer.setMaxInactivityDuration(maxInactivityMs);
        offer.setMaxInactivityDurationInitalDelay(maxInactivityMs);
        write(encode(offer));
        format.renegotiateWireFormat(skipTo(WireFormatInfo.class));

        ConnectionInfo connection = new ConnectionInfo(id);
        connection.setClientId(connection.getConnectionId().getValue());
        return request(connection);
    }

    /** Opens a consumer, with room for one message. */
    public RawConnection subscribe(ActiveMQDestination destination) throws IOException {
        SessionInfo session = new SessionInfo(new SessionId(id, 1));
        ConsumerInfo consumer = new ConsumerInfo(session, 1);
        consumer.setDestination(destination);
        consumer.setPrefetchSize(1);
        return request(session).request(consumer);
    }

    private RawConnection request(Command command) throws IOException {
        command.setResponseRequired(true);
        write(encode(command));
        Response response = skipTo(Response.class);
        if (response.isException()) {
            throw new AssertionError("The broker refused " + command + ": " + response);
        }
        return this;
    }

    /** The command as a frame, with its length prefix. */
    public byte[] encode(Command command) throws IOException {
        ByteSequence frame = format.marshal(command);
        return Arrays.copyOfRange(frame.data, frame.offset, frame.offset + frame.length);
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    public void endOutput() throws IOException {
        socket.shutdownOutput();
    }

    /** Reads frames up to the first of this type. */
    public <T> T skipTo(Class<T> type) throws IOException {
        Object command = format.unmarshal(input);
        while (!type.isInstance(command)) {
            command = format.unmarshal(input);
        }
        return type.cast(command);
    }

    public void expectClosedByBroker() throws IOException {
        long deadlineNs = System.nanoTime() + Timeouts.LIMIT.toNanos();
        try {
            while (input.read() >= 0) {
                if (System.nanoTime() - deadlineNs > 0) {
                    throw new AssertionError("The broker keeps the connection alive");
                }
            }
        } catch (SocketTimeoutException e) {
            throw new AssertionError("The broker left the connection open", e);
        } catch (SocketException reset) {
            // A close with input unread arrives as a reset.
        }
    }

    /** This end of the socket, as the broker's log names it. */
    public String address() {
        return "127.0.0.1:" + socket.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
