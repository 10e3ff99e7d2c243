package io.waybill.bench.broker;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Where a broker listens on 127.0.0.1. */
public record Ports(int openWire, int stomp, int http) {
    static Ports free() throws IOException {
        try (var first = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var second = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var third = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return new Ports(first.getLocalPort(), second.getLocalPort(), third.getLocalPort());
        }
    }
}
