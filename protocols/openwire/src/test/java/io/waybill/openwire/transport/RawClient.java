package io.waybill.openwire.transport;

import io.waybill.openwire.codec.ClassicCodec;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.command.DataStructure;
import org.apache.activemq.command.WireFormatInfo;

/** A socket that speaks OpenWire one command at a time, through ActiveMQ's codec. */
public final class RawClient implements AutoCloseable {

    private static final int PATIENCE_MS = 60_000;

    private final int version;
    private final ClassicCodec codec;
    private final Socket socket = new Socket();
    private final DataInputStream in;

    public RawClient(InetSocketAddress broker) throws IOException {
        this(broker, 12);
    }

    /** Below version 12 its handshake is that of the .NET and C++ clients, which name no limit on frames. */
    public RawClient(InetSocketAddress broker, int version) throws IOException {
        this.version = version;
        codec = new ClassicCodec(version);
        socket.setReceiveBufferSize(64 << 10);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(PATIENCE_MS);
        socket.connect(broker);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    /** Returns the broker's offer. An inactivity period of 0 switches keep-alives off. */
    public WireFormatInfo handshake(long inactivityMs) throws IOException {
        var ours = new WireFormatInfo();
        ours.setVersion(version);
        ours.setMaxInactivityDuration(inactivityMs);
        send(ours);
        WireFormatInfo theirs = read(WireFormatInfo.class);
        read(BrokerInfo.class);
        return theirs;
    }

    public void send(DataStructure command) throws IOException {
        write(codec.marshal(command));
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    public <T> T read(Class<T> expected) throws IOException {
        return expected.cast(codec.read(in));
    }

    /** Returns once the broker has closed the connection. */
    public void awaitClosed() throws IOException {
        try {
            in.transferTo(OutputStream.nullOutputStream());
        } catch (SocketException reset) {
            socket.close();
        }
    }

    public void endOutput() throws IOException {
        socket.shutdownOutput();
    }

    public int port() {
        return socket.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
