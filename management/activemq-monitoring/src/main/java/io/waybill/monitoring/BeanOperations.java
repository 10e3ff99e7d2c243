package io.waybill.monitoring;

import io.waybill.core.engine.admin.Operator;
import io.waybill.core.engine.admin.Selection;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights.Right;
import io.waybill.core.status.BacklogStatus;
import io.waybill.core.status.MessagePage;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.management.openmbean.CompositeData;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the operations of MBeans for one caller, with the rights that the API asks for the same. Each waits until its
 * change is durable, so never call one on an event loop.
 */
record BeanOperations(MonitoredBroker broker, Caller caller) {
    /** Below an HTTP connection's idle timeout, so that the caller hears why. */
    private static final long MAX_WAIT_SECONDS = 50;

    /** Runs on the engine's thread. The outcome is how many messages it concerned, or null. */
    private interface Action {
        void run(Operator operator, CompletableFuture<@Nullable Long> outcome) throws Refusal;
    }

    static Selection matching(@Nullable String selector, long max) {
        return new Selection(null, selector, null, null, null, max);
    }

    static Selection withId(String id) {
        return new Selection(null, null, id, null, null, 1);
    }

    /** The oldest messages. It changes nothing, so it is not audited. */
    CompositeData[] browse(Destination queue, @Nullable String selector) throws Refusal {
        require(Right.READ, queue);
        var shown = new BrowsedMessages(queue, broker.canonical());
        long deadlineNs = deadlineNs();
        for (long from = 0; from >= 0 && shown.room() > 0; ) {
            MessagePage page =
                    await(page(queue, matching(selector, Long.MAX_VALUE), from, shown.room()), deadlineNs, "");
            page.messages().forEach(shown::add);
            from = page.next();
        }
        return shown.toArray();
    }

    private CompletableFuture<MessagePage> page(Destination queue, Selection selection, long from, int limit) {
        var page = new CompletableFuture<MessagePage>();
        broker.engineThread().execute(() -> {
            try {
                broker.engine().inspector().messages(queue, selection, from, limit, page::complete);
            } catch (Refusal refusal) {
                page.completeExceptionally(refusal);
            }
        });
        return page;
    }

    int purge(Destination queue, Selection selection) throws Refusal {
        return perform("purge", queue, describe(selection), (operator, outcome) -> {
            require(Right.ADMIN, queue);
            operator.purge(queue, selection, who(), done -> outcome.complete(done.done()));
        });
    }

    int move(Destination queue, Selection selection, String target) throws Refusal {
        Destination to = Destination.parse(target.strip(), Destination.Kind.QUEUE);
        return perform("move", queue, describe(selection).add("to=" + to), (operator, outcome) -> {
            require(Right.ADMIN, queue);
            require(Right.READ, queue);
            operator.move(queue, to, selection, caller.requester(), done -> outcome.complete(done.done()));
        });
    }

    int redrive(Destination queue, Selection selection) throws Refusal {
        return perform("redrive", queue, describe(selection), (operator, outcome) -> {
            require(Right.ADMIN, queue);
            operator.redrive(
                    queue,
                    selection,
                    caller.requester(),
                    done -> outcome.complete(done.done()),
                    outcome::completeExceptionally);
        });
    }

    void pause(Destination queue, boolean paused) throws Refusal {
        perform(paused ? "pause" : "resume", queue, details().add("side=receive"), (operator, outcome) -> {
            require(Right.ADMIN, queue);
            operator.pause(queue, Operator.Side.RECEIVE, paused, who(), replyTo(outcome, null));
        });
    }

    void create(Destination destination) throws Refusal {
        perform("create", destination, details(), (operator, outcome) -> {
            require(Right.ADMIN, destination);
            operator.create(destination, who(), replyTo(outcome, null));
        });
    }

    /** As in ActiveMQ, it does nothing if there is none. */
    void delete(Destination destination) throws Refusal {
        perform("delete", destination, details(), (operator, outcome) -> {
            require(Right.ADMIN, destination);
            try {
                operator.delete(
                        destination,
                        who(),
                        replyTo(outcome, operator.contentsOf(destination).messages()));
            } catch (Refusal missing) {
                outcome.complete(0L);
            }
        });
    }

    void deleteSubscription(String clientId, String name) throws Refusal {
        perform("delete-subscription", clientId + " " + name, details(), (operator, outcome) -> {
            BacklogStatus found = broker.engine().inspector().subscription(clientId, name);
            // Whoever may not see a subscription is told what it would be told if there were none.
            if (found == null || !(may(Right.READ, found.destination()) || may(Right.ADMIN, found.destination()))) {
                throw new Refusal(Refusal.Kind.NOT_FOUND, "Client " + clientId + " has no subscription " + name);
            }
            require(Right.ADMIN, found.destination());
            operator.deleteSubscription(clientId, name, who(), replyTo(outcome, found.depth()));
        });
    }

    private int perform(String name, Object target, StringJoiner details, Action action) throws Refusal {
        CompletableFuture<@Nullable Long> outcome = new CompletableFuture<>();
        CompletableFuture<@Nullable Long> recorded = broker.audit()
                .record(caller, name, target.toString(), details.length() == 0 ? null : details.toString(), outcome);
        broker.engineThread().execute(() -> {
            try {
                action.run(broker.engine().operator(), outcome);
            } catch (Refusal refusal) {
                outcome.completeExceptionally(refusal);
            }
        });
        Long count = await(recorded, deadlineNs(), " The operation may take effect all the same.");
        return count == null ? 0 : (int) Math.min(count, Integer.MAX_VALUE);
    }

    private static long deadlineNs() {
        return System.nanoTime() + TimeUnit.SECONDS.toNanos(MAX_WAIT_SECONDS);
    }

    /** {@code caveat} follows the news that no answer has come. */
    private static <T> T await(CompletableFuture<T> answer, long deadlineNs, String caveat) throws Refusal {
        try {
            return answer.get(deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw (Refusal) Objects.requireNonNull(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UnavailableException("The broker is stopping." + caveat);
        } catch (TimeoutException e) {
            throw new UnavailableException("No answer came within " + MAX_WAIT_SECONDS + " s." + caveat);
        }
    }

    private static Reply replyTo(CompletableFuture<@Nullable Long> outcome, @Nullable Long count) {
        return refusal -> {
            if (refusal == null) {
                outcome.complete(count);
            } else {
                outcome.completeExceptionally(refusal);
            }
        };
    }

    private static StringJoiner details() {
        return new StringJoiner(", ");
    }

    /** In the words of the API's parameters. */
    private static StringJoiner describe(Selection selection) {
        StringJoiner details = details();
        if (selection.messageId() != null) {
            return details.add("id=" + selection.messageId());
        }
        if (selection.max() != Long.MAX_VALUE) {
            details.add("max=" + selection.max());
        }
        return selection.selector() == null ? details : details.add("selector=" + selection.selector());
    }

    private String who() {
        return caller.requester().who();
    }

    private boolean may(Right right, Destination destination) {
        return caller.rights().allows(right, destination);
    }

    private void require(Right right, Destination destination) throws Refusal {
        if (!may(right, destination)) {
            throw new Refusal(
                    Refusal.Kind.DENIED,
                    "User " + caller.user() + " is not authorized to "
                            + (right == Right.READ ? "read from" : "administer") + ": " + destination);
        }
    }
}
