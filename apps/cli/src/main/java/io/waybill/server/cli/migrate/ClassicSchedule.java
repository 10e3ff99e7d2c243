package io.waybill.server.cli.migrate;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.activemq.ScheduledMessage;
import org.apache.activemq.command.ActiveMQTempTopic;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.ProducerInfo;

/**
 * Classic's scheduled messages, among which are the retries of its redelivery plugin. A Classic without a scheduler
 * takes each request for a message that nobody subscribes to, and so has none.
 */
final class ClassicSchedule {

    private static final int MAX_LISTED = 1_000_000;
    private static final String PROBE_PREFIX = "waybill.migrate.";
    private static final ActiveMQTopic MANAGEMENT =
            new ActiveMQTopic(ScheduledMessage.AMQ_SCHEDULER_MANAGEMENT_DESTINATION);

    private final MigrationConnection classic;
    private final ActiveMQTempTopic answers;

    ClassicSchedule(MigrationConnection classic) throws MigrationException {
        this.classic = classic;
        this.answers = classic.newTemporaryTopic();
        classic.ask(new ProducerInfo(classic.producer()));
    }

    /** Leaves out the jobs whose time to live has passed since they were sent, which Classic drops from a listing. */
    int count() throws MigrationException {
        AtomicInteger jobs = new AtomicInteger();
        browse(0, Long.MAX_VALUE, job -> jobs.incrementAndGet());
        return jobs.get();
    }

    /**
     * Whether there is any job, listed or not. Classic makes a missing topic before it finds that the message for it has
     * expired, so a listing to a new topic tells. It needs advisories.
     */
    boolean hasAny() throws MigrationException {
        ActiveMQTopic probe = new ActiveMQTopic(PROBE_PREFIX + UUID.randomUUID());
        // A listing that is denied its topic fails in silence, so the right is tried first.
        classic.change(DestinationInfo.ADD_OPERATION_TYPE, probe);
        classic.change(DestinationInfo.REMOVE_OPERATION_TYPE, probe);
        classic.request(
                MANAGEMENT,
                probe,
                Map.of(ScheduledMessage.AMQ_SCHEDULER_ACTION, ScheduledMessage.AMQ_SCHEDULER_ACTION_BROWSE));
        boolean made = new SourceDiscovery(classic).hasTopic(probe);
        if (made) {
            classic.change(DestinationInfo.REMOVE_OPERATION_TYPE, probe);
        }
        return made;
    }

    /** Shows the jobs that are next due in this time, both ends included. The listener runs on the socket's thread. */
    void browse(long fromMs, long toMs, Consumer<Message> listener) throws MigrationException {
        ConsumerId consumer = classic.subscribe(
                MigrationConnection.consumerOf(answers, MAX_LISTED), job -> listener.accept(job.getMessage()));
        classic.request(
                MANAGEMENT,
                answers,
                Map.of(
                        ScheduledMessage.AMQ_SCHEDULER_ACTION, ScheduledMessage.AMQ_SCHEDULER_ACTION_BROWSE,
                        ScheduledMessage.AMQ_SCHEDULER_ACTION_START_TIME, Long.toString(fromMs),
                        ScheduledMessage.AMQ_SCHEDULER_ACTION_END_TIME, Long.toString(toMs)));
        classic.release(consumer);
    }

    void remove(String jobId) throws MigrationException {
        classic.request(
                MANAGEMENT,
                null,
                Map.of(
                        ScheduledMessage.AMQ_SCHEDULER_ACTION,
                        ScheduledMessage.AMQ_SCHEDULER_ACTION_REMOVE,
                        ScheduledMessage.AMQ_SCHEDULED_ID,
                        jobId));
    }
}
