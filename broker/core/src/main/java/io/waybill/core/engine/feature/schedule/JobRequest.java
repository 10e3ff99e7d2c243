package io.waybill.core.engine.feature.schedule;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.port.Rights;
import io.waybill.core.state.Backlog;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One request to {@link SchedulerManagement}. It is about the jobs that the schedule held when it came.
 *
 * @param jobId null unless it removes one job
 * @param listTo null unless it asks for a listing
 */
record JobRequest(
        @Nullable Object jobId,
        @Nullable Destination listTo,
        Rights rights,
        int schedule,
        long untilPosition,
        long dueFromMs,
        long dueUntilMs,
        Consumer<List<Message>> replies) {

    static final String ACTION = "AMQ_SCHEDULER_ACTION";

    private static final String FROM = "ACTION_START_TIME";
    private static final String UNTIL = "ACTION_END_TIME";

    /** Throws {@link IllegalArgumentException}, with words for the log. */
    static JobRequest of(Message request, Rights rights, Backlog schedule, Consumer<List<Message>> replies) {
        byte[] properties = request.properties();
        String action = String.valueOf(PropertyMap.get(properties, ACTION));
        Object jobId = action.equals("REMOVE") ? PropertyMap.get(properties, ScheduledJob.ID) : null;
        Destination listTo = action.equals("BROWSE") ? request.replyTo() : null;
        if (jobId == null && listTo == null && !action.equals("REMOVEALL")) {
            throw new IllegalArgumentException(
                    ACTION + " must be BROWSE with a reply-to, REMOVE with a " + ScheduledJob.ID + ", or REMOVEALL");
        }
        boolean ranged = PropertyMap.get(properties, FROM) != null && PropertyMap.get(properties, UNTIL) != null;
        return new JobRequest(
                jobId,
                listTo,
                rights,
                schedule.id(),
                schedule.nextPosition(),
                ranged ? ScheduledJob.number(request, FROM, 0) : 0,
                ranged ? ScheduledJob.number(request, UNTIL, 0) : Long.MAX_VALUE,
                replies);
    }

    /** Whatever the job's id. Users reach only the jobs of their own destinations. */
    boolean reaches(Backlog holder, long position, Message job) {
        long dueAtMs = holder.entries().get(position).expiresAtMs();
        Rights.Right needed = listTo != null ? Rights.Right.READ : Rights.Right.WRITE;
        return holder.id() == schedule
                && position < untilPosition
                && dueAtMs >= dueFromMs
                && dueAtMs <= dueUntilMs
                && job.destination().parts().stream().allMatch(part -> rights.allows(needed, part));
    }
}
