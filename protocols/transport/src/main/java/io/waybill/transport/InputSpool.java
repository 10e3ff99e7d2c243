package io.waybill.transport;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** Input that had to be read before there was memory for it, in a temporary file that only its owner can read. */
final class InputSpool implements AutoCloseable {

    private static final int CHUNK_BYTES = 64 << 10;

    private final FileChannel file;
    private long written;
    private long taken;

    InputSpool() throws IOException {
        file = FileChannel.open(Files.createTempFile("waybill-input", null), READ, WRITE, DELETE_ON_CLOSE);
    }

    void add(ByteBuf input) throws IOException {
        while (input.isReadable()) {
            written += input.readBytes(file, written, input.readableBytes());
        }
    }

    boolean isEmpty() {
        return taken == written;
    }

    /** The caller owns the buffer. */
    ByteBuf take(ByteBufAllocator allocator) throws IOException {
        ByteBuf chunk = allocator.heapBuffer(CHUNK_BYTES);
        try {
            taken += chunk.writeBytes(file, taken, CHUNK_BYTES);
            return chunk.retain();
        } finally {
            chunk.release();
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
