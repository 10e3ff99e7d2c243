package io.waybill.simulation.disk;

import io.waybill.simulation.seed.SeededRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The names of files. A power cut keeps any subset of the changes since the last sync, each of them whole. */
final class SimulatedDirectory {

    /** The file gets this name, or with null loses the one it has. */
    private record Change(Inode file, String name) {
        void applyTo(Map<String, Inode> names) {
            names.values().remove(file);
            if (name != null) {
                names.put(name, file);
            }
        }
    }

    final Map<String, Inode> files = new TreeMap<>();

    final Map<String, Inode> durable = new TreeMap<>();
    private final List<Change> unsynced = new ArrayList<>();

    void name(Inode file, String name) {
        file.name = name;
        // Damage is only done to what a checkpoint stands in for, which a recycled segment no longer is.
        file.defects.clear();
        change(new Change(file, name));
    }

    void delete(Inode file) {
        change(new Change(file, null));
    }

    void sync() {
        unsynced.forEach(change -> change.applyTo(durable));
        unsynced.clear();
    }

    /** Returns whether any change was undone. */
    boolean cutPower(SeededRandom random) {
        boolean undone = unsynced.removeIf(change -> random.oneIn(2));
        sync();
        files.clear();
        files.putAll(durable);
        files.forEach((name, file) -> file.name = name);
        return undone;
    }

    private void change(Change change) {
        change.applyTo(files);
        unsynced.add(change);
    }
}
