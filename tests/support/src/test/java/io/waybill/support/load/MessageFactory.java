package io.waybill.support.load;

import io.waybill.support.history.ProducedMessage;
import io.waybill.support.history.UnitOfWork;
import io.waybill.support.load.LoadContext.Phase;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;

/** Numbers one application's messages, in groups of its own. It never repeats one: only the stock client does. */
final class MessageFactory {
    private static final int GROUPS_PER_DESTINATION = 3;
    private static final int MAX_SMALL_CHARS = 1000;

    private final String sender;
    private final LoadContext context;
    private final SplittableRandom random;
    private final Map<String, Integer> lastNumbers = new HashMap<>();

    MessageFactory(String sender, LoadContext context, SplittableRandom random) {
        this.sender = sender;
        this.context = context;
        this.random = random;
    }

    /** Writes a message into the history, unless the destination has enough or the load is ending. */
    Optional<ProducedMessage> next(UnitOfWork work, String destination) {
        String group = sender + "-" + random.nextInt(GROUPS_PER_DESTINATION);
        if (context.isIn(Phase.DRAIN)
                || context.history().backlog(destination) >= LoadContext.MAX_BACKLOG
                || context.history().isStalled(destination, group)) {
            return Optional.empty();
        }
        boolean large = random.nextInt(10) == 0
                && !destination.equals(context.destinations().lagging().destination());
        ProducedMessage message = new ProducedMessage(
                destination,
                group,
                lastNumbers.merge(destination + group, 1, Integer::sum),
                random.nextInt(large ? context.pace().maxLargeChars() : MAX_SMALL_CHARS));
        context.history().sending(work, message);
        return Optional.of(message);
    }
}
