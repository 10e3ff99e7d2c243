package io.waybill.trace.history;

import io.waybill.core.message.Destination;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import io.waybill.trace.fact.Actor;
import io.waybill.trace.fact.BacklogRef;
import org.jspecify.annotations.Nullable;

/**
 * A name is a value that many facts share: an actor, a backlog, a destination, or text such as a producer's id. Each file
 * has its own copy in a frame, and facts hold that frame's offset, so no file needs another.
 */
final class NameFormat {

    private static final Destination.Kind[] DESTINATION_KINDS = Destination.Kind.values();

    private NameFormat() {}

    static void write(BinaryWriter out, Object name, int salt) {
        int frame;
        if (name instanceof Actor actor) {
            frame = out.beginFrame(HistoryFormat.ACTOR);
            out.number(actor.id());
            out.text(actor.name());
            out.text(actor.consumer());
            out.text(actor.host());
            out.text(actor.user());
        } else if (name instanceof BacklogRef backlog) {
            frame = out.beginFrame(HistoryFormat.BACKLOG);
            out.number(backlog.id());
            write(out, backlog.destination());
            out.text(backlog.definition().clientId());
            out.text(backlog.definition().name());
            out.text(backlog.definition().selector());
            out.flag(backlog.definition().noLocal());
        } else if (name instanceof Destination destination) {
            frame = out.beginFrame(HistoryFormat.DESTINATION);
            write(out, destination);
        } else {
            frame = out.beginFrame(HistoryFormat.TEXT);
            out.text((String) name);
        }
        out.endFrame(frame, salt);
    }

    /** Null if the frame holds something else. */
    static @Nullable Object read(BinaryReader in) {
        return switch (in.type()) {
            case HistoryFormat.ACTOR ->
                new Actor(in.number(), in.text(), in.optionalText(), in.optionalText(), in.optionalText());
            case HistoryFormat.BACKLOG -> new BacklogRef(in.integer(), definition(in));
            case HistoryFormat.DESTINATION -> destination(in);
            case HistoryFormat.TEXT -> in.text();
            default -> null;
        };
    }

    private static BacklogDefinition definition(BinaryReader in) {
        return new BacklogDefinition(
                destination(in), in.optionalText(), in.optionalText(), in.optionalText(), in.flag());
    }

    private static void write(BinaryWriter out, Destination destination) {
        out.number(destination.kind().code());
        out.text(destination.name());
    }

    private static Destination destination(BinaryReader in) {
        return new Destination(in.oneOf(DESTINATION_KINDS, Destination.Kind::code), in.text());
    }
}
