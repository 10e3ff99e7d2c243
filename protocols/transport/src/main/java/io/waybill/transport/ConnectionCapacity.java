package io.waybill.transport;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How many connections the process can bear. Without a file handle the store cannot go on, and without heap nothing
 * can. HTTP has a share of its own, so that health checks and operators get through a flood on the other ports.
 *
 * @param bound what it is that allows no more, for the log
 */
public record ConnectionCapacity(int connections, String bound) {

    /** For the jars, the store, the trace, bridges, flows and JMX. */
    private static final long RESERVED_HANDLES = 384;

    private static final int HTTP_PART_OF_HANDLES = 8;

    /** Each carries one request at a time, so this bounds the waiting requests too. */
    private static final int MAX_HTTP_CONNECTIONS = 4096;

    /** An idle connection takes far less. The rest is for messages. */
    private static final long HEAP_BYTES_PER_CONNECTION = 16 << 10;

    private static final String HANDLES = "the limit on open files (ulimit -n)";

    /** For all the listeners but HTTP together. */
    public static ConnectionCapacity forMessaging() {
        long byHandles = spareHandles() - forHttp().connections;
        long byHeap = Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_CONNECTION;
        return byHandles <= byHeap
                ? new ConnectionCapacity((int) byHandles, HANDLES)
                : new ConnectionCapacity((int) byHeap, "the heap (-Xmx)");
    }

    public static ConnectionCapacity forHttp() {
        long byHandles = spareHandles() / HTTP_PART_OF_HANDLES;
        return byHandles < MAX_HTTP_CONNECTIONS
                ? new ConnectionCapacity((int) byHandles, HANDLES)
                : new ConnectionCapacity(MAX_HTTP_CONNECTIONS, "HTTP");
    }

    @Override
    public String toString() {
        return "the " + connections + " connections that " + bound + " allows";
    }

    private static long spareHandles() {
        long handles = maxHandles();
        return handles - Math.min(RESERVED_HANDLES, handles / 2);
    }

    /** Only Linux says so cheaply. The JVM's management bean would add to every start. */
    private static int maxHandles() {
        try {
            Matcher limit = Pattern.compile("Max open files +(\\d{1,9}) ")
                    .matcher(Files.readString(Path.of("/proc/self/limits")));
            return limit.find() ? Integer.parseInt(limit.group(1)) : Integer.MAX_VALUE;
        } catch (IOException notLinux) {
            return Integer.MAX_VALUE;
        }
    }
}
