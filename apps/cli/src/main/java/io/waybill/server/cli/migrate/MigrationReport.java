package io.waybill.server.cli.migrate;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a migration has done so far, or what a dry run would do. */
public final class MigrationReport {

    /**
     * One source's part.
     *
     * @param atLeast whether a dry run's count may be short
     * @param left why some or all of its messages stay on Classic, or null
     */
    public record Row(
            MigrationSource source,
            long messages,
            boolean atLeast,
            @Nullable String left) {}

    private final Map<MigrationSource, Row> rows = new LinkedHashMap<>();
    private final List<String> remains = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    public Collection<Row> rows() {
        return rows.values();
    }

    /** What stays on Classic beside the rows, or may, each as a sentence. */
    public List<String> remains() {
        return remains;
    }

    /** What else a user should know, each as a sentence. */
    public List<String> notes() {
        return notes;
    }

    public long messages() {
        return rows.values().stream().mapToLong(Row::messages).sum();
    }

    Row of(MigrationSource source) {
        return rows.computeIfAbsent(source, unused -> new Row(source, 0, false, null));
    }

    void add(MigrationSource source, long messages, boolean atLeast) {
        Row row = of(source);
        rows.put(source, new Row(source, row.messages + messages, atLeast, row.left));
    }

    void omit(MigrationSource source) {
        rows.remove(source);
    }

    void leave(MigrationSource source, @Nullable String why) {
        Row row = of(source);
        rows.put(source, new Row(source, row.messages, row.atLeast, why));
    }
}
