package io.waybill.server.broker;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The JMX port's listening socket. RMI gives each connection a thread, and waits hours for a silent one, so beyond a few
 * the oldest is closed. An RMI client opens another by itself.
 */
final class JmxSocket extends ServerSocket {

    private static final int ACCEPT_BACKLOG = 50;
    private static final int MAX_CONNECTIONS = 32;

    private final Deque<Socket> accepted = new ArrayDeque<>();

    JmxSocket(InetAddress host, int port) throws IOException {
        super(port, ACCEPT_BACKLOG, host);
    }

    @Override
    public Socket accept() throws IOException {
        Socket client = super.accept();
        accepted.removeIf(Socket::isClosed);
        accepted.addLast(client);
        if (accepted.size() > MAX_CONNECTIONS) {
            accepted.removeFirst().close();
        }
        return client;
    }
}
