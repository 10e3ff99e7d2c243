package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.port.Rights;
import io.waybill.core.record.LogRecord;
import io.waybill.core.record.Reason;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** ActiveMQ Classic's requests to list and remove scheduled jobs. Users reach only the jobs of their own destinations. */
final class SchedulerManagement implements Service {

    static final String NAME = "ActiveMQ.Scheduler.Management";

    private static final String ACTION = "AMQ_SCHEDULER_ACTION";
    private static final String FROM = "ACTION_START_TIME";
    private static final String UNTIL = "ACTION_END_TIME";

    private final Engine engine;

    SchedulerManagement(Engine engine) {
        this.engine = engine;
    }

    @Override
    public boolean takes(Message message) {
        return PropertyMap.get(message.properties(), ACTION) != null;
    }

    @Override
    public void answer(Message request, ClientInfo asker, Consumer<List<Message>> replies) {
        Dispatcher schedule = engine.dispatchers.schedule();
        if (schedule == null) {
            return;
        }
        try {
            Sweep.Visitor action = action(request, schedule, asker, replies);
            boolean ranged = PropertyMap.get(request.properties(), FROM) != null
                    && PropertyMap.get(request.properties(), UNTIL) != null;
            long fromMs = ranged ? Job.number(request, FROM, 0) : 0;
            long untilMs = ranged ? Job.number(request, UNTIL, 0) : Long.MAX_VALUE;
            Sweep.Visitor inRange = (position, entry, content) -> entry.expiresAtMs() < fromMs
                    || entry.expiresAtMs() > untilMs
                    || action.visit(position, entry, content);
            Sweep.start(engine, schedule.backlog, Selection.ALL, true, inRange, () -> {});
        } catch (Refusal | IllegalArgumentException e) {
            engine.notices.warn("Ignoring a request of " + asker.clientId() + " to " + NAME + ": " + e.getMessage());
        }
    }

    private Sweep.Visitor action(
            Message request, Dispatcher schedule, ClientInfo asker, Consumer<List<Message>> replies) {
        String action = String.valueOf(PropertyMap.get(request.properties(), ACTION));
        Object jobId = PropertyMap.get(request.properties(), Job.ID);
        Destination replyTo = request.replyTo();
        boolean browses = action.equals("BROWSE") && replyTo != null;
        boolean removesOne = action.equals("REMOVE") && jobId != null;
        if (!browses && !removesOne && !action.equals("REMOVEALL")) {
            throw new IllegalArgumentException(
                    ACTION + " must be BROWSE with a reply-to, REMOVE with a " + Job.ID + ", or REMOVEALL");
        }
        Rights.Right needed = browses ? Rights.Right.READ : Rights.Right.WRITE;
        return (position, entry, content) -> {
            Message job = Objects.requireNonNull(content).message();
            if (!job.destination().parts().stream()
                    .allMatch(part -> asker.rights().allows(needed, part))) {
                return true;
            }
            if (browses && replyTo != null) {
                replies.accept(List.of(listed(job, replyTo)));
            } else if (!removesOne || Objects.equals(jobId, PropertyMap.get(job.properties(), Job.ID))) {
                engine.exits.drop(schedule, position, LogRecord.BROKER, Reason.PURGED);
            }
            return true;
        };
    }

    private Message listed(Message job, Destination replyTo) {
        return new Message(
                engine.depot.mint(),
                replyTo,
                false,
                job.priority(),
                job.timestampMs(),
                0,
                job.group(),
                job.groupSequence(),
                job.correlationId(),
                job.replyTo(),
                AdvisoryTopics.MESSAGE_TYPE,
                job.userId(),
                job.properties(),
                job.extras(),
                job.body());
    }
}
