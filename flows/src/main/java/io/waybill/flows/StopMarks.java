package io.waybill.flows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.store.disk.Disk;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.HashSet;
import java.util.Set;

/** Keeps an operator's stops through a restart, as one empty file for each flow. */
final class StopMarks {
    private final Disk folder;
    private final Set<String> marks;

    StopMarks(Disk folder) throws IOException {
        this.folder = folder;
        this.marks = new HashSet<>(folder.list());
    }

    boolean has(String id) {
        return marks.contains(markOf(id));
    }

    void set(String id, boolean stopped) throws IOException {
        if (stopped) {
            folder.create(markOf(id)).close();
            marks.add(markOf(id));
        } else {
            folder.delete(markOf(id));
            marks.remove(markOf(id));
        }
        folder.syncFolder();
    }

    private static String markOf(String id) {
        return URLEncoder.encode(id, UTF_8) + ".stopped";
    }
}
