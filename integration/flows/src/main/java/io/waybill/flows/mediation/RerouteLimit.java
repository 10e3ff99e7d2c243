package io.waybill.flows.mediation;

import io.waybill.core.message.Destination;
import io.waybill.core.message.MessageId;
import io.waybill.flows.session.FlowDelivery;
import io.waybill.flows.text.BadInputException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Ends a loop of mediations that reroute to each other. Where they send a message is known only as they run, so one
 * mediation counts how often it reroutes the same message. The count is kept here, since a consumer would see a
 * property.
 */
final class RerouteLimit {

    /** A loop that ends by itself, such as one that counts in a header, is allowed this many rounds. */
    private static final int MAX_ROUNDS = 100;

    /** Beyond these, the message that was rerouted longest ago is forgotten. */
    private static final int MAX_REMEMBERED = 20_000;

    /** Copies of one message can wait for the same mediation at many destinations. */
    private record RerouteKey(MessageId id, Destination from) {}

    private final Map<RerouteKey, Integer> rounds = new LinkedHashMap<>();

    /** Throws {@link BadInputException} if the message has come round too often. */
    void count(FlowDelivery taken, Destination to) {
        var key = new RerouteKey(taken.message().id(), taken.message().destination());
        int round = Objects.requireNonNullElse(rounds.remove(key), 0);
        // A retry is no new round. One that has failed here and is delivered as new has been redriven.
        if (taken.deliveryCount() == 1) {
            round = round > MAX_ROUNDS ? 1 : round + 1;
        }
        rounds.put(key, round);
        if (rounds.size() > MAX_REMEMBERED) {
            rounds.remove(rounds.keySet().iterator().next());
        }
        if (round > MAX_ROUNDS) {
            throw new BadInputException("It goes round in a loop: it was rerouted from " + key.from() + " " + MAX_ROUNDS
                    + " times, and would now go to " + to);
        }
    }
}
