package io.waybill.simulation.disk;

import io.waybill.simulation.chance.Chance;
import io.waybill.simulation.chance.Event;
import io.waybill.simulation.chance.Tally;
import io.waybill.store.disk.Disk;
import java.util.Set;

/** The machine's disk and page cache, which outlive a process. */
public final class SimulatedDisk {

    final Folder folder = new Folder();
    final Chance chance;
    final Tally tally;
    final long capacityBytes;
    final int sectorBytes;

    /** What other programs have taken. */
    private long foreignBytes;

    public SimulatedDisk(Chance chance, Tally tally, long capacityBytes, int sectorBytes) {
        this.chance = chance;
        this.tally = tally;
        this.capacityBytes = capacityBytes;
        this.sectorBytes = sectorBytes;
    }

    /** The disk as one process sees it. */
    public Disk mount(Interference interference) {
        return new Mount(this, interference);
    }

    public void cutPower() {
        if (folder.cutPower(chance)) {
            tally.count(Event.FOLDER_CHANGE_UNDONE);
        }
        for (Inode file : folder.files.values()) {
            if (file.cutPower(chance) && file.name.endsWith(".log")) {
                tally.count(Event.TORN_TAIL);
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
