package io.waybill.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.feature.schedule.SchedulerManagement;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.status.BacklogStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The schedule starts with so many jobs for later that going through it takes many turns. */
class SchedulerManagementTest {

    private static final Destination MANAGEMENT = Destination.topic(SchedulerManagement.NAME);
    private static final String JOB_ID = "scheduledJobId";
    private static final Destination LATER = Destination.queue("later");
    private static final Destination TICKS = Destination.queue("ticks");
    private static final Destination LISTING = Destination.topic("listing");
    private static final String ACTION = "AMQ_SCHEDULER_ACTION";
    private static final int JOBS = 3000;
    private static final int STEPS_TO_FINISH = 500;
    private static final int SWEEP_OUTLASTS_STEPS = 4;

    private final SteppedBroker broker = new SteppedBroker(DestinationPolicy.DEFAULT);
    private final Session client = broker.connect();
    private final List<String> jobs = new ArrayList<>();
    private final List<Refusal> refusals = new ArrayList<>();

    SchedulerManagementTest() throws Refusal {
        for (int i = 0; i < JOBS; i++) {
            jobs.add(scheduleForLater());
        }
        broker.step(STEPS_TO_FINISH);
    }

    @Test
    void aRepeatingJobThatFallsDueWhileItsRemovalIsUnderWayIsRemoved() {
        String job = scheduleTicksDueSoon();

        send(MANAGEMENT, Map.of(ACTION, "REMOVE", JOB_ID, job));
        broker.step(STEPS_TO_FINISH);

        assertThat(depth(SystemQueues.SCHEDULE)).isEqualTo(JOBS);
        assertThat(depth(TICKS)).isZero();
    }

    @Test
    void removingAllTakesAJobThatFallsDueMeanwhileAndSparesThoseScheduledAfterwards() {
        scheduleTicksDueSoon();

        send(MANAGEMENT, Map.of(ACTION, "REMOVE", JOB_ID, jobs.get(0)));
        send(MANAGEMENT, Map.of(ACTION, "REMOVEALL"));
        scheduleForLater();
        broker.step(STEPS_TO_FINISH);

        assertThat(depth(SystemQueues.SCHEDULE)).isOne();
        assertThat(depth(TICKS)).isZero();
    }

    @Test
    void aListingHasEachJobOnceEvenOneThatFallsDueMeanwhile() throws Refusal {
        SteppedBroker.Taker listing = broker.consume(LISTING);
        jobs.add(scheduleTicksDueSoon());

        send(broker.message(MANAGEMENT, LISTING, Map.of(ACTION, "BROWSE")));
        broker.step(STEPS_TO_FINISH);

        assertThat(listing.got.stream()
                        .map(job -> String.valueOf(PropertyMap.get(job.properties(), JOB_ID)))
                        .sorted())
                .isEqualTo(jobs.stream().sorted().toList());
    }

    @Test
    void manyRemovalsShareOneReadingOfTheSchedule() {
        long before = broker.recordsRead;

        jobs.subList(JOBS - 200, JOBS).forEach(job -> send(MANAGEMENT, Map.of(ACTION, "REMOVE", JOB_ID, job)));
        broker.step(STEPS_TO_FINISH);

        assertThat(depth(SystemQueues.SCHEDULE)).isEqualTo(JOBS - 200);
        assertThat(broker.recordsRead - before).isLessThanOrEqualTo(2 * JOBS);
    }

    @Test
    void aRequestIsRefusedWhileTooManyWait() {
        String longId = "x".repeat(1 << 20);

        for (int i = 0; i < 20; i++) {
            send(MANAGEMENT, Map.of(ACTION, "REMOVE", JOB_ID, longId));
        }
        broker.step(STEPS_TO_FINISH);
        send(MANAGEMENT, Map.of(ACTION, "REMOVE", JOB_ID, jobs.get(0)));
        broker.step(STEPS_TO_FINISH);

        assertThat(refusals).extracting(Refusal::kind).containsOnly(Refusal.Kind.NO_ROOM);
        assertThat(depth(SystemQueues.SCHEDULE)).isEqualTo(JOBS - 1);
    }

    private String scheduleForLater() {
        return send(LATER, Map.of("AMQ_SCHEDULED_DELAY", 3_600_000));
    }

    private String scheduleTicksDueSoon() {
        return send(TICKS, Map.of("AMQ_SCHEDULED_PERIOD", SWEEP_OUTLASTS_STEPS, "AMQ_SCHEDULED_REPEAT", -1));
    }

    private String send(Destination to, Map<String, Object> properties) {
        return send(broker.message(to, properties));
    }

    private String send(Message message) {
        client.send(message, null, Confirm.WHEN_SAFE, refusal -> {
            if (refusal != null) {
                refusals.add(refusal);
            }
        });
        return message.id().toString();
    }

    private long depth(Destination queue) {
        BacklogStatus status = broker.engine.inspector().queue(queue);
        return status == null ? 0 : status.depth();
    }
}
