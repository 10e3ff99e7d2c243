package io.waybill.support.network;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;

/**
 * A free port for a process that must be told it in advance, or is down for a while. A socket that is bound but does
 * not listen keeps the system from giving the port to anyone else, and still lets a server bind it.
 */
public final class ReservedPort implements AutoCloseable {
    private final Socket holder = new Socket();

    public ReservedPort() throws IOException {
        holder.setReuseAddress(true);
        holder.bind(new InetSocketAddress(0));
    }

    public int number() {
        return holder.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        holder.close();
    }
}
