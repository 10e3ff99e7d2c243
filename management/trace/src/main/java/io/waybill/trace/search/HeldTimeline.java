package io.waybill.trace.search;

import io.waybill.core.message.Destination;
import io.waybill.core.status.MessageLocation;
import io.waybill.trace.api.FoundMessage;
import io.waybill.trace.api.TraceEvent;
import io.waybill.trace.fact.BacklogRef;
import io.waybill.trace.fact.Fact;
import io.waybill.trace.fact.TracedHeaders;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Tells of a message whose arrival the history lacks: where the engine has it, and whatever later steps led there. */
final class HeldTimeline {

    private static final EventDescriptions UNTRACED = new EventDescriptions(
            "gap", null, "it was found among the messages that the broker holds, and earlier events may be missing");

    private HeldTimeline() {}

    /** {@code later} is oldest first. */
    static List<FoundMessage> tell(String broker, Fact.Arrival arrival, List<Fact> later, List<MessageLocation> held) {
        // What a topic retains is worth a line of its own only if no subscription holds the message.
        boolean subscribed = held.stream().anyMatch(copy -> copy.clientId() != null);
        return held.stream()
                .filter(copy -> !subscribed
                        || copy.clientId() != null
                        || !copy.destination().isTopic())
                .map(copy -> tell(broker, arrival, later, copy))
                .toList();
    }

    private static FoundMessage tell(String broker, Fact.Arrival arrival, List<Fact> later, MessageLocation copy) {
        TracedHeaders headers = arrival.headers();
        String id = headers.id().toString();
        BacklogRef now = BacklogRef.of(copy);
        Deque<Fact.Step> steps = stepsTo(now, later);
        CopyTimeline timeline = new CopyTimeline(
                broker, arrival, steps.isEmpty() ? now : steps.getFirst().backlog());
        steps.forEach(timeline::follow);
        List<TraceEvent> events = new ArrayList<>(timeline.events());
        // Where a damaged message was sent to is not known.
        Destination sentTo = headers.destination().isWide() ? copy.destination() : headers.destination();
        events.set(0, EventDescriptions.of(arrival).event(arrival, broker, sentTo, id, 0));
        events.add(1, UNTRACED.event(arrival, broker, sentTo, id, 0));
        return new FoundMessage(
                id,
                copy.destination().toString(),
                now.subscription(),
                broker,
                headers.correlationId(),
                headers.group(),
                copy.state(),
                copy.reason(),
                copy.explanation(),
                List.copyOf(events));
    }

    /** Walks back from where it is, which leaves out the steps of the message's other copies. */
    private static Deque<Fact.Step> stepsTo(BacklogRef now, List<Fact> later) {
        Deque<Fact.Step> steps = new ArrayDeque<>();
        int backlog = now.id();
        for (int i = later.size() - 1; i >= 0; i--) {
            if (later.get(i) instanceof Fact.Step step
                    && step.kind() != Fact.Step.Kind.SETTLED
                    && step.kind() != Fact.Step.Kind.RECALLED) {
                BacklogRef to = step.result().to();
                if ((to == null ? step.backlog() : to).id() == backlog) {
                    steps.addFirst(step);
                    backlog = step.backlog().id();
                }
            }
        }
        return steps;
    }
}
