package io.waybill.simulation.disk;

import io.waybill.simulation.seed.Coverage;
import io.waybill.simulation.seed.CoverageEvent;
import io.waybill.simulation.seed.SeededRandom;
import io.waybill.store.disk.Disk;
import java.util.Set;

/** The machine's disk and page cache, which outlive a process. */
public final class SimulatedDisk {

    final SimulatedDirectory folder = new SimulatedDirectory();
    final SeededRandom chance;
    final Coverage tally;
    final long capacityBytes;
    final int sectorBytes;

    /** What other programs have taken. */
    private long foreignBytes;

    public SimulatedDisk(SeededRandom chance, Coverage tally, long capacityBytes, int sectorBytes) {
        this.chance = chance;
        this.tally = tally;
        this.capacityBytes = capacityBytes;
        this.sectorBytes = sectorBytes;
    }

    /** The disk as one process sees it. */
    public Disk mount(DiskInterceptor interference) {
        return new Mount(this, interference);
    }

    public void cutPower() {
        if (folder.cutPower(chance)) {
            tally.count(CoverageEvent.FOLDER_CHANGE_UNDONE);
        }
        for (Inode file : folder.files.values()) {
            if (file.cutPower(chance) && file.name.endsWith(".log")) {
                tally.count(CoverageEvent.TORN_TAIL);
            }
        }
    }

    /** Another program takes all the room but this much. */
    public void fillUpTo(long leftBytes) {
        foreignBytes += Math.max(0, usableBytes() - leftBytes);
    }

    public void makeRoom() {
        foreignBytes = 0;
    }

    public Set<String> names() {
        return folder.files.keySet();
    }

    public long usedBytes() {
        long bytes = 0;
        for (Inode file : folder.files.values()) {
            bytes += file.size();
        }
        return bytes;
    }

    long usableBytes() {
        return Math.max(0, capacityBytes - foreignBytes - usedBytes());
    }
}
