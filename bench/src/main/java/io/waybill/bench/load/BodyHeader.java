package io.waybill.bench.load;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The first 16 bytes of each body. They stand there because properties cost the client a map for each message. */
final class BodyHeader {
    static final int BYTES = 16;

    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int GROUP_AT = 0;
    private static final int SEQUENCE_AT = 4;
    private static final int DUE_AT = 8;

    private BodyHeader() {}

    static void write(byte[] body, int group, int sequence, long dueNs) {
        INT.set(body, GROUP_AT, group);
        INT.set(body, SEQUENCE_AT, sequence);
        LONG.set(body, DUE_AT, dueNs);
    }

    static int group(byte[] data, int bodyOffset) {
        return (int) INT.get(data, bodyOffset + GROUP_AT);
    }

    static int sequence(byte[] data, int bodyOffset) {
        return (int) INT.get(data, bodyOffset + SEQUENCE_AT);
    }

    /** When a paced message should have been sent, or a scheduled one was, on this JVM's {@link System#nanoTime()}. */
    static long dueNs(byte[] data, int bodyOffset) {
        return (long) LONG.get(data, bodyOffset + DUE_AT);
    }
}
