package io.waybill.simulation.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.Clock;
import io.waybill.core.state.BrokerState;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** What the pipeline's transaction managers have decided: what must arrive, and what has. */
public final class PipelineOracle {

    public static final Destination ENTRANCE = Destination.topic("VirtualTopic.in");
    public static final Destination TO_MEDIATE = Destination.queue("Consumer.a.VirtualTopic.in");
    public static final Destination BRIDGED = Destination.queue("Consumer.b.VirtualTopic.in");
    public static final Destination MEDIATED = Destination.queue("out.mediated");
    static final Destination SCHEDULED = Destination.queue("out.scheduled");
    public static final Destination EXITS = Destination.queue("out.>");

    static final String DELAY = "AMQ_SCHEDULED_DELAY";
    static final String REPEAT = "AMQ_SCHEDULED_REPEAT";

    /** What the runs must reach between them for their passing to mean something. */
    public enum Reached {
        ARRIVED,
        PREPARED_AT_A_START,
        TRANSFER_OPEN_AT_A_START,
        SCHEDULED_AT_A_START,
        COMMITTED_IN_RECOVERY,
        ROLLED_BACK_IN_RECOVERY,
        TRANSFERRED,
        TRANSFER_NEVER_ARRIVED,
        TRANSFER_RECALLED,
        LINK_CUT,
        STALE_LINK_REPLACED
    }

    private record Copy(Destination exit, long number) {}

    private record Lane(Destination exit, String group) {}

    private final Clock clock;
    private final Map<Copy, Integer> owed = new LinkedHashMap<>();
    private final Map<Lane, Long> latest = new HashMap<>();
    private final Map<Long, Long> notBeforeMs = new HashMap<>();
    private final Map<Reached, Long> reached = new EnumMap<>(Reached.class);

    public PipelineOracle(Clock clock) {
        this.clock = clock;
    }

    /** A repeat has a new id, so the number travels as the correlation id. */
    static long number(Message message) {
        return Long.parseLong(message.correlationId());
    }

    void sending(Message message) {
        if (PropertyMap.get(message.properties(), DELAY) instanceof Integer delayMs) {
            notBeforeMs.put(number(message), clock.wallMs() + delayMs);
        }
    }

    void committed(Message sent) {
        long number = number(sent);
        if (sent.destination().equals(SCHEDULED)) {
            owed.put(new Copy(SCHEDULED, number), 1 + (Integer) PropertyMap.get(sent.properties(), REPEAT));
            return;
        }
        owed.put(new Copy(BRIDGED, number), 1);
        if (!SimulatedMediation.discards(sent)) {
            owed.put(new Copy(MEDIATED, number), 1);
        }
    }

    void delivered(Message message) {
        assertThat(clock.wallMs())
                .as("the time of delivery %s", message)
                .isGreaterThanOrEqualTo(notBeforeMs.getOrDefault(number(message), 0L));
    }

    void consumed(Destination exit, Message message) {
        Copy copy = new Copy(exit, number(message));
        assertThat(owed.containsKey(copy)).as("%s was still to come", copy).isTrue();
        owed.computeIfPresent(copy, (unused, left) -> left == 1 ? null : left - 1);
        count(Reached.ARRIVED);
        if (message.group() != null) {
            Long before = latest.put(new Lane(copy.exit(), message.group()), copy.number());
            assertThat(copy.number())
                    .as("%s in group %s", copy, message.group())
                    .isGreaterThan(before == null ? 0 : before);
        }
    }

    public void started(BrokerState state) {
        if (!state.transactions().prepared().isEmpty()) {
            count(Reached.PREPARED_AT_A_START);
        }
        if (!state.outbound().transfersIds().isEmpty()) {
            count(Reached.TRANSFER_OPEN_AT_A_START);
        }
        if (state.backlogs().of(SystemQueues.SCHEDULE).stream().anyMatch(schedule -> schedule.depth() > 0)) {
            count(Reached.SCHEDULED_AT_A_START);
        }
    }

    public void checkAllArrived() {
        assertThat(owed).as("committed and never consumed").isEmpty();
    }

    public void count(Reached what) {
        reached.merge(what, 1L, Long::sum);
    }

    public Map<Reached, Long> reached() {
        return reached;
    }
}
