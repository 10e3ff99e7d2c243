package io.waybill.bench.broker;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/**
 * Where a broker's process listens on 127.0.0.1.
 *
 * @param tls for OpenWire over TLS
 * @param cluster for the other nodes, if there are any
 */
public record NodePorts(int openWire, int stomp, int tls, int http, int cluster) {
    /** Each port is held until all are chosen, so that none is chosen twice. */
    static List<NodePorts> free(int nodes) throws IOException {
        List<ServerSocket> held = new ArrayList<>();
        try {
            List<NodePorts> chosen = new ArrayList<>();
            while (chosen.size() < nodes) {
                chosen.add(new NodePorts(hold(held), hold(held), hold(held), hold(held), hold(held)));
            }
            return chosen;
        } finally {
            for (ServerSocket socket : held) {
                socket.close();
            }
        }
    }

    /** Nodes are called a, b and c, in the order of their ports. */
    static String nodeName(int index) {
        return Character.toString('a' + index);
    }

    private static int hold(List<ServerSocket> held) throws IOException {
        ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        held.add(socket);
        return socket.getLocalPort();
    }
}
