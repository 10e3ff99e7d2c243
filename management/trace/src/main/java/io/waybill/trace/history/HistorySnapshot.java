package io.waybill.trace.history;

import io.waybill.store.disk.Disk;
import io.waybill.trace.api.SearchResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The history as it stood at one moment. It does not change, so threads share it freely.
 *
 * @param files oldest first, and never empty
 * @param searchableFrom by property, the first record from which the history has it
 */
public record HistorySnapshot(Disk disk, List<HistoryFile> files, Map<String, Long> searchableFrom) {

    /** The first record that it does not have. */
    public long until() {
        return files.get(files.size() - 1).until();
    }

    public long latestMs() {
        return files.get(files.size() - 1).latestMs();
    }

    public long sinceMs() {
        return files.get(0).fromMs();
    }

    /** Those that were written down, and those between files that do not meet. */
    public List<SearchResult.Gap> gaps() {
        List<SearchResult.Gap> gaps = new ArrayList<>();
        HistoryFile before = null;
        for (HistoryFile file : files) {
            if (before != null && before.until() != file.first()) {
                gaps.add(SearchResult.Gap.between(
                        before.latestMs(),
                        file.fromMs(),
                        "the history between " + before.name() + " and " + file.name() + " is damaged or missing"));
            }
            gaps.addAll(file.gaps());
            before = file;
        }
        return gaps;
    }
}
