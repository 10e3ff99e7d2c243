package io.waybill.simulation.disk;

import io.waybill.simulation.seed.SeededRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** One file, twice: as the page cache shows it, and as the medium has it. A sector reaches the medium whole or not. */
final class Inode {

    /** A bit that reads wrongly or, with a mask of 0, bytes that cannot be read. Writing over it cures it. */
    record Defect(int from, int until, int mask) {
        boolean touches(int position, int length) {
            return from < position + length && position < until;
        }
    }

    final List<Defect> defects = new ArrayList<>();
    String name;

    private final int sectorBytes;
    private final BitSet dirty = new BitSet();
    private byte[] cache = new byte[0];
    private byte[] medium = new byte[0];
    private int size;
    private int durableSize;

    Inode(String name, int sectorBytes) {
        this.name = name;
        this.sectorBytes = sectorBytes;
    }

    int size() {
        return size;
    }

    boolean isSynced() {
        return dirty.isEmpty();
    }

    /** As they were written. */
    byte[] intactBytes() {
        return Arrays.copyOf(cache, size);
    }

    int read(int position, byte[] into, int offset, int length) throws UnreadableSectorException {
        int count = Math.min(length, size - position);
        if (count <= 0) {
            return 0;
        }
        System.arraycopy(cache, position, into, offset, count);
        for (Defect defect : defects) {
            if (defect.touches(position, count)) {
                if (defect.mask() == 0) {
                    throw new UnreadableSectorException();
                }
                into[offset + defect.from() - position] ^= (byte) defect.mask();
            }
        }
        return count;
    }

    void write(int position, byte[] from, int offset, int length) {
        if (length == 0) {
            return;
        }
        int sectors = (position + length - 1) / sectorBytes + 1;
        if (cache.length < sectors * sectorBytes) {
            cache = Arrays.copyOf(cache, 2 * sectors * sectorBytes);
            medium = Arrays.copyOf(medium, cache.length);
        }
        System.arraycopy(from, offset, cache, position, length);
        defects.removeIf(defect -> defect.touches(position, length));
        dirty.set(position / sectorBytes, sectors);
        size = Math.max(size, position + length);
    }

    void truncate(int newSize) {
        if (newSize < size) {
            Arrays.fill(cache, newSize, size, (byte) 0);
            dirty.set(newSize / sectorBytes, (size - 1) / sectorBytes + 1);
            size = newSize;
        }
    }

    void sync() {
        dirty.stream().forEach(this::writeBack);
        dirty.clear();
        durableSize = size;
    }

    /** As on Linux: what was not written stays readable and counts as clean, so no later sync writes it. */
    void failSync(SeededRandom random) {
        writeBackSome(random);
        dirty.clear();
    }

    /** Returns whether the file is left with a part of what was not synced. */
    boolean cutPower(SeededRandom random) {
        boolean torn = writeBackSome(random);
        int between = random.between(Math.min(size, durableSize), Math.max(size, durableSize));
        size = random.among(size, size, durableSize, between);
        durableSize = size;
        Arrays.fill(medium, size, medium.length, (byte) 0);
        cache = medium.clone();
        dirty.clear();
        return torn;
    }

    private boolean writeBackSome(SeededRandom random) {
        int oddsOfLoss = random.among(SeededRandom.NEVER, 1, 2, 2, 8);
        int written = 0;
        for (int sector = dirty.nextSetBit(0); sector >= 0; sector = dirty.nextSetBit(sector + 1)) {
            if (!random.oneIn(oddsOfLoss)) {
                writeBack(sector);
                written++;
            }
        }
        return written > 0 && written < dirty.cardinality();
    }

    private void writeBack(int sector) {
        System.arraycopy(cache, sector * sectorBytes, medium, sector * sectorBytes, sectorBytes);
    }
}
