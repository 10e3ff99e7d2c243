package io.waybill.monitoring;

import static io.waybill.monitoring.BeanOperations.matching;
import static io.waybill.monitoring.BeanOperations.withId;

import io.waybill.core.engine.admin.Selection;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import java.util.List;
import java.util.function.Function;
import javax.management.openmbean.CompositeData;

/** The operations of ActiveMQ's {@code QueueViewMBean} that browse, purge, move, retry and pause. */
final class QueueOperations {
    private static final List<Class<?>> TEXT = List.of(String.class);
    private static final List<Class<?>> TWO_TEXTS = List.of(String.class, String.class);

    private QueueOperations() {}

    static <T> BeanType<T> addTo(BeanType<T> type, Function<T, Destination> queue) {
        return type.operation(
                        "browse",
                        CompositeData[].class,
                        List.of(),
                        (on, bean, args) -> on.browse(queue.apply(bean), null))
                .operation(
                        "browse",
                        CompositeData[].class,
                        TEXT,
                        (on, bean, args) -> on.browse(queue.apply(bean), args.selector(0)))
                .action("purge", List.of(), (on, bean, args) -> on.purge(queue.apply(bean), Selection.ALL))
                .action(
                        "purge",
                        List.of(long.class),
                        (on, bean, args) -> on.purge(queue.apply(bean), matching(null, Math.max(0, args.number(0)))))
                .operation(
                        "removeMessage",
                        boolean.class,
                        TEXT,
                        (on, bean, args) -> on.purge(queue.apply(bean), withId(args.text(0))) > 0)
                .operation(
                        "removeMatchingMessages",
                        int.class,
                        TEXT,
                        (on, bean, args) -> on.purge(queue.apply(bean), matching(args.selector(0), Long.MAX_VALUE)))
                .operation(
                        "removeMatchingMessages",
                        int.class,
                        List.of(String.class, int.class),
                        (on, bean, args) -> on.purge(queue.apply(bean), matching(args.selector(0), args.maximum(1))))
                .operation(
                        "moveMessageTo",
                        boolean.class,
                        TWO_TEXTS,
                        (on, bean, args) -> on.move(queue.apply(bean), withId(args.text(0)), args.text(1)) > 0)
                .operation(
                        "moveMatchingMessagesTo",
                        int.class,
                        TWO_TEXTS,
                        (on, bean, args) ->
                                on.move(queue.apply(bean), matching(args.selector(0), Long.MAX_VALUE), args.text(1)))
                .operation(
                        "moveMatchingMessagesTo",
                        int.class,
                        List.of(String.class, String.class, int.class),
                        (on, bean, args) ->
                                on.move(queue.apply(bean), matching(args.selector(0), args.maximum(2)), args.text(1)))
                .operation(
                        "retryMessage",
                        boolean.class,
                        TEXT,
                        (on, bean, args) -> retry(on, queue.apply(bean), args.text(0)))
                .operation(
                        "retryMessages",
                        int.class,
                        List.of(),
                        (on, bean, args) -> on.redrive(queue.apply(bean), Selection.ALL))
                .action("pause", List.of(), (on, bean, args) -> on.pause(queue.apply(bean), true))
                .action("resume", List.of(), (on, bean, args) -> on.pause(queue.apply(bean), false));
    }

    private static boolean retry(BeanOperations on, Destination queue, String id) throws Refusal {
        if (on.redrive(queue, withId(id)) == 0) {
            throw new Refusal(
                    Refusal.Kind.NOT_FOUND, "No dead letter " + id + " that can be sent back waits on " + queue);
        }
        return true;
    }
}
