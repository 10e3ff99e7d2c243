package io.waybill.server.cli.store;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.store.rescue.DamageReport;
import java.util.function.BiConsumer;

/** A report for scripts. The names are public, as docs/operate/rescue.md lists them. */
public final class ReportJson {

    private ReportJson() {}

    public static ObjectNode of(DamageReport report) {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("sound", report.damage.count() == 0)
                .put("lossless", report.isLossless())
                .put("records", report.records())
                .put("messages", report.messages());
        put(
                json,
                "damage",
                report.damage,
                (row, it) ->
                        row.put("file", it.file()).put("offset", it.offset()).put("what", it.what()));
        put(
                json,
                "lostRecords",
                report.lostRecords,
                (row, it) -> row.put("first", it.first()).put("last", it.last()));
        put(json, "lost", report.lost, ReportJson::copy);
        put(json, "mayRepeat", report.mayRepeat, ReportJson::copy);
        put(json, "mayBeUncommitted", report.mayBeUncommitted, ReportJson::copy);
        report.notes.listed().forEach(json.putArray("notes")::add);
        return json;
    }

    private static <T> void put(
            ObjectNode json, String name, DamageReport.Listing<T> listing, BiConsumer<ObjectNode, T> fields) {
        json.put(name + "Count", listing.count());
        ArrayNode rows = json.putArray(name);
        listing.listed().forEach(item -> fields.accept(rows.addObject(), item));
    }

    private static void copy(ObjectNode row, DamageReport.Copy copy) {
        row.put("sequence", copy.sequence()).put("id", copy.id()).put("where", copy.where());
    }
}
