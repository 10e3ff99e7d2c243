package io.waybill.simulation.client;

import io.waybill.core.engine.Client;
import io.waybill.core.engine.Confirm;
import io.waybill.core.engine.Reply;
import io.waybill.core.engine.Transaction;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.Overflow;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Ledger;
import io.waybill.simulation.history.ObservedMessage;
import io.waybill.simulation.seed.CoverageEvent;
import io.waybill.simulation.seed.SeededRandom;
import java.util.SplittableRandom;

/** Writes and sends one producer's messages. */
final class MessageGenerator {

    /** The correlation id of a message that no consumer can handle until the calm. */
    static final String POISON = "poison";

    static final int MAX_GROUPS = 12;

    private static final int MAX_LIFE_MS = 3000;

    private final ClientContext world;
    private final SeededRandom chance;
    private final String producer;
    private final int groups;
    private final int oddsOfNonPersistent;
    private final int oddsOfExpiry;
    private final int oddsOfPoison;
    private long sequence;

    MessageGenerator(ClientContext world, String producer) {
        this.world = world;
        this.chance = world.chance;
        this.producer = producer;
        this.groups = chance.among(1, 3, MAX_GROUPS);
        this.oddsOfNonPersistent = chance.among(SeededRandom.NEVER, 2, 8);
        this.oddsOfExpiry = chance.among(SeededRandom.NEVER, 4, 20);
        this.oddsOfPoison = chance.among(SeededRandom.NEVER, 30);
    }

    static String group(int number) {
        return "g" + number;
    }

    ObservedMessage write(Destination destination) {
        long nowMs = world.clock.wallMs();
        byte[] body = new byte[chance.below(chance.oneIn(8) ? world.maxBodyBytes : world.maxBodyBytes / 8)];
        new SplittableRandom(chance.anyInt()).nextBytes(body);
        return world.history.write(new Message(
                new MessageId(producer, ++sequence),
                destination,
                !chance.oneIn(oddsOfNonPersistent),
                chance.below(10),
                nowMs,
                chance.oneIn(oddsOfExpiry) ? nowMs + chance.below(MAX_LIFE_MS) : 0,
                chance.oneIn(4) ? null : group(chance.below(groups)),
                chance.oneIn(8) ? chance.among(-1, 1) : 0,
                chance.oneIn(oddsOfPoison) ? POISON : null,
                null,
                chance.pick(ColourSelectors.ALL),
                null,
                Message.NO_BYTES,
                Message.NO_BYTES,
                new Body(Body.Kind.BYTES, false, body)));
    }

    void send(Client client, ObservedMessage letter, Transaction transaction, Confirm confirm, Reply reply) {
        if (letter.firstSentAt != 0) {
            world.tally.count(CoverageEvent.RESEND);
        }
        world.history.sending(letter, transaction != null);
        long droppedBefore = dropped(letter.message.destination());
        client.send(world.sabotage.message(letter.message), transaction, confirm, reply);
        if (dropped(letter.message.destination()) > droppedBefore) {
            letter.dropped = true;
            world.tally.count(CoverageEvent.SEND_DROPPED);
        }
    }

    /** A sender is not told of a drop. Only the ledger shows it. */
    private long dropped(Destination destination) {
        if (world.history.policyOf(destination).limits().overflow() != Overflow.DROP) {
            return 0;
        }
        return world.broker.state().backlogs().of(destination).stream()
                .flatMap(backlog -> backlog.ledger().lines().stream())
                .filter(line -> line.reason() == Reason.OVER_LIMIT || line.reason() == Reason.DROPPED_MEMORY)
                .mapToLong(Ledger.Line::count)
                .sum();
    }
}
