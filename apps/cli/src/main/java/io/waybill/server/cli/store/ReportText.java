package io.waybill.server.cli.store;

import io.waybill.store.rescue.Damage;
import io.waybill.store.rescue.DamageReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** A report for a person. */
public final class ReportText {

    private static final int MAX_LINES_OF_A_LIST = 50;

    private ReportText() {}

    /** Nothing for a sound store without notes. */
    public static List<String> of(DamageReport report) {
        List<String> lines = new ArrayList<>();
        add(lines, "Damage", report.damage, Damage::toString);
        add(lines, "Lost records, whose effect is undone", report.lostRecords, ReportText::records);
        add(lines, "Lost messages", report.lost, ReportText::copy);
        add(lines, "Messages that may be delivered again", report.mayRepeat, ReportText::copy);
        add(
                lines,
                "Messages set aside, because their transaction may not have committed",
                report.mayBeUncommitted,
                ReportText::copy);
        add(lines, "Notes", report.notes, note -> note);
        return lines;
    }

    private static <T> void add(
            List<String> lines, String title, DamageReport.Listing<T> listing, Function<T, String> words) {
        if (listing.count() > 0) {
            lines.add(title + " (" + listing.count() + "):");
            listing.listed().stream().limit(MAX_LINES_OF_A_LIST).forEach(item -> lines.add("  " + words.apply(item)));
            if (listing.count() > MAX_LINES_OF_A_LIST) {
                lines.add("  and " + (listing.count() - MAX_LINES_OF_A_LIST) + " more; see the JSON report");
            }
        }
    }

    private static String records(DamageReport.Records records) {
        Long last = records.last();
        return records.first() + (last == null ? " and all after it" : last == records.first() ? "" : " to " + last);
    }

    private static String copy(DamageReport.Copy copy) {
        return "record " + copy.sequence() + ", " + Objects.requireNonNullElse(copy.id(), "id unknown") + ", on "
                + Objects.requireNonNullElse(copy.where(), "an unknown destination");
    }
}
