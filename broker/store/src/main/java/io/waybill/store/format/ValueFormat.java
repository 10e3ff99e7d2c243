package io.waybill.store.format;

import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.record.Arrival;
import io.waybill.core.record.Attempts;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.EntryRefs;
import io.waybill.core.record.Reason;
import io.waybill.core.record.Settlement;
import io.waybill.core.state.Transfer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values that records and checkpoints are made of. Each writer stands above its reader. */
final class ValueFormat {

    private static final Destination.Kind[] DESTINATION_KINDS = Destination.Kind.values();
    private static final Body.Kind[] BODY_KINDS = Body.Kind.values();
    private static final Reason[] REASONS = Reason.values();

    /** In place of a body's kind, it says that the fields of format 2 come first. The first release refuses it. */
    private static final int EXTENDED_MESSAGE = 64;

    private ValueFormat() {}

    static void write(BinaryWriter out, Message message, boolean withBody) {
        write(out, message.id());
        write(out, message.destination());
        out.flag(message.persistent());
        out.signed(message.priority());
        out.number(message.timestampMs());
        out.number(message.expiresAtMs());
        out.text(message.group());
        out.signed(message.groupSequence());
        out.text(message.correlationId());
        writeOptional(out, message.replyTo());
        out.text(message.type());
        out.text(message.userId());
        out.blob(message.properties());
        out.blob(withBody ? message.extras() : Message.NO_BYTES);
        Body body = withBody ? message.body() : Body.NONE;
        if (withBody && !message.fitsFirstFormat()) {
            out.number(EXTENDED_MESSAGE);
            out.signed(body.format());
            out.number(message.deliveryTimeMs());
        }
        out.number(body.kind().code());
        out.flag(body.compressed());
        out.blob(body.bytes());
    }

    static Message message(BinaryReader in) {
        MessageId id = messageId(in);
        Destination destination = destination(in);
        boolean persistent = in.flag();
        int priority = (int) in.signed();
        long timestampMs = in.number();
        long expiresAtMs = in.number();
        String group = in.optionalText();
        int groupSequence = (int) in.signed();
        String correlationId = in.optionalText();
        Destination replyTo = optionalDestination(in);
        String type = in.optionalText();
        String userId = in.optionalText();
        byte[] properties = in.blob();
        byte[] extras = in.blob();
        boolean extended = in.skipIfNext(EXTENDED_MESSAGE);
        byte format = extended ? (byte) in.signed() : Body.CANONICAL;
        long deliveryTimeMs = extended ? in.number() : 0;
        var body = new Body(in.oneOf(BODY_KINDS, Body.Kind::code), in.flag(), in.optionalBlob(), format);
        return new Message(
                id,
                destination,
                persistent,
                priority,
                timestampMs,
                expiresAtMs,
                group,
                groupSequence,
                correlationId,
                replyTo,
                type,
                userId,
                properties,
                extras,
                body,
                deliveryTimeMs);
    }

    static void write(BinaryWriter out, MessageId id) {
        out.text(id.producer());
        out.number(id.sequence());
        out.text(id.text());
    }

    static MessageId messageId(BinaryReader in) {
        return new MessageId(in.text(), in.number(), in.optionalText());
    }

    static void write(BinaryWriter out, Destination destination) {
        out.number(destination.kind().code());
        out.text(destination.name());
    }

    static Destination destination(BinaryReader in) {
        return new Destination(in.oneOf(DESTINATION_KINDS, Destination.Kind::code), in.text());
    }

    static void writeOptional(BinaryWriter out, @Nullable Destination destination) {
        out.flag(destination != null);
        if (destination != null) {
            write(out, destination);
        }
    }

    static @Nullable Destination optionalDestination(BinaryReader in) {
        return in.flag() ? destination(in) : null;
    }

    static void write(BinaryWriter out, @Nullable Arrival arrival) {
        out.flag(arrival != null);
        if (arrival != null) {
            out.text(arrival.from());
            out.signed(arrival.deliveries());
            out.flag(arrival.fansOut());
            out.flag(arrival.seenAs() != null);
            if (arrival.seenAs() != null) {
                write(out, arrival.seenAs());
            }
            out.text(arrival.transfersId());
            out.number(arrival.number());
        }
    }

    static @Nullable Arrival arrival(BinaryReader in) {
        return in.flag()
                ? new Arrival(
                        in.text(),
                        (int) in.signed(),
                        in.flag(),
                        in.flag() ? messageId(in) : null,
                        in.optionalText(),
                        in.number())
                : null;
    }

    static void write(BinaryWriter out, Transfer transfer) {
        out.number(transfer.kind().code());
        out.text(transfer.transfersId());
        out.text(transfer.peer());
        out.number(transfer.number());
        write(out, transfer.destination());
        out.fixed(transfer.groupKey());
        out.number(transfer.backlog());
        out.number(transfer.position());
    }

    static Transfer transfer(BinaryReader in) {
        return new Transfer(
                in.oneOf(Transfer.Kind.values(), Transfer.Kind::code),
                in.text(),
                in.text(),
                in.number(),
                destination(in),
                in.fixed(),
                in.integer(),
                in.number());
    }

    static void write(BinaryWriter out, List<Settlement> settlements) {
        out.number(settlements.size());
        for (Settlement settlement : settlements) {
            write(out, settlement.reason());
            write(out, settlement.entries());
        }
    }

    static List<Settlement> settlements(BinaryReader in) {
        List<Settlement> settlements = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            settlements.add(new Settlement(reason(in), refs(in)));
        }
        return settlements;
    }

    static void write(BinaryWriter out, BacklogDefinition definition) {
        write(out, definition.destination());
        out.text(definition.clientId());
        out.text(definition.name());
        out.text(definition.selector());
        out.flag(definition.noLocal());
    }

    static BacklogDefinition definition(BinaryReader in) {
        return new BacklogDefinition(
                destination(in), in.optionalText(), in.optionalText(), in.optionalText(), in.flag());
    }

    static void write(BinaryWriter out, EntryRefs refs) {
        out.number(refs.backlog());
        out.numbers(refs.positions());
        out.numbers(refs.messages());
    }

    static EntryRefs refs(BinaryReader in) {
        EntryRefs refs = new EntryRefs(in.integer(), in.numbers(), in.numbers());
        BinaryReader.require(
                refs.positions().length == refs.messages().length, "entries and their messages differ in number");
        return refs;
    }

    static EntryRefs oneRef(BinaryReader in) {
        EntryRefs refs = refs(in);
        BinaryReader.require(refs.count() == 1, "a record about one entry names another number of them");
        return refs;
    }

    static void write(BinaryWriter out, Attempts attempts) {
        out.number(attempts.deliveries());
        out.number(attempts.failures());
        out.number(attempts.charged());
    }

    static Attempts attempts(BinaryReader in) {
        return new Attempts(in.integer(), in.integer(), in.integer());
    }

    static void write(BinaryWriter out, Reason reason) {
        out.number(reason.code());
    }

    static Reason reason(BinaryReader in) {
        return in.oneOf(REASONS, Reason::code);
    }
}
