package io.waybill.simulation.disk;

import io.waybill.simulation.seed.Coverage;
import io.waybill.simulation.seed.CoverageEvent;
import io.waybill.simulation.seed.SeededRandom;
import io.waybill.store.disk.Disk;
import java.util.Set;

/** The machine's disk and page cache, which outlive a process. */
public final class SimulatedDisk {

    final SimulatedDirectory folder = new SimulatedDirectory();
    final SeededRandom random;
    final Coverage coverage;
    final long capacityBytes;
    final int sectorBytes;

    /** What other programs have taken. */
    private long foreignBytes;

    public SimulatedDisk(SeededRandom random, Coverage coverage, long capacityBytes, int sectorBytes) {
        this.random = random;
        this.coverage = coverage;
        this.capacityBytes = capacityBytes;
        this.sectorBytes = sectorBytes;
    }

    /** The disk as one process sees it. */
    public Disk mount(DiskInterceptor interceptor) {
        return new Mount(this, interceptor);
    }

    public void cutPower() {
        if (folder.cutPower(random)) {
            coverage.count(CoverageEvent.FOLDER_CHANGE_UNDONE);
        }
        for (Inode file : folder.files.values()) {
            if (file.cutPower(random) && file.name.endsWith(".log")) {
                coverage.count(CoverageEvent.TORN_TAIL);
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

    /** What tells apart the files that a power cut would leave under this name, or null. */
    public Object durableFile(String name) {
        return folder.durable.get(name);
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
