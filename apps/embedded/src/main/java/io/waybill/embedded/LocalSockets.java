package io.waybill.embedded;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.SocketFactory;

/** Sockets that a broker can tell for this JVM's own, since no other program can have their address while they do. */
public final class LocalSockets extends SocketFactory {
    private static final Set<SocketAddress> OPEN = ConcurrentHashMap.newKeySet();

    static boolean has(SocketAddress peer) {
        return OPEN.contains(peer);
    }

    @Override
    public Socket createSocket() {
        return new Socket() {
            @Override
            public void connect(SocketAddress broker, int timeoutMs) throws IOException {
                // Known before the broker can hear of it.
                bind(new InetSocketAddress(((InetSocketAddress) broker).getAddress(), 0));
                OPEN.add(getLocalSocketAddress());
                try {
                    super.connect(broker, timeoutMs);
                } catch (IOException e) {
                    close();
                    throw e;
                }
            }

            @Override
            public synchronized void close() throws IOException {
                if (isBound() && !isClosed()) {
                    OPEN.remove(getLocalSocketAddress());
                }
                super.close();
            }
        };
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        Socket socket = createSocket();
        socket.connect(new InetSocketAddress(host, port));
        return socket;
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket(InetAddress.getAllByName(host)[0], port);
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort) throws IOException {
        return createSocket(host, port);
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) throws IOException {
        return createSocket(host, port);
    }
}
