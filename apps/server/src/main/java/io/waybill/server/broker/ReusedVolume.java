package io.waybill.server.broker;

import io.waybill.store.disk.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A volume that outlives the replicas that use it in turn. It stays locked, and each gets the last one's scratch. */
final class ReusedVolume implements Volume {
    private final Volume volume;
    private final List<ByteBuffer> scratch = new ArrayList<>();
    private int inUse;

    ReusedVolume(Volume volume) {
        this.volume = volume;
    }

    @Override
    public Disk store() {
        return volume.store();
    }

    @Override
    public Disk folder(String name) throws IOException {
        return volume.folder(name);
    }

    /** The slab always asks for the same size. */
    @Override
    public synchronized ByteBuffer scratch(int bytes) {
        if (inUse == scratch.size()) {
            scratch.add(volume.scratch(bytes));
        } else {
            scratch.get(inUse).put(0, new byte[bytes]);
        }
        return scratch.get(inUse++);
    }

    @Override
    public synchronized void close() {
        inUse = 0;
    }

    void closeForGood() throws IOException {
        volume.close();
    }
}
