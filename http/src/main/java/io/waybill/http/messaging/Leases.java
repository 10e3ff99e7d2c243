package io.waybill.http.messaging;

import io.vertx.core.Future;
import io.waybill.core.engine.Delivery;
import io.waybill.core.engine.Subscriber;
import io.waybill.core.engine.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.core.record.Reason;
import io.waybill.http.call.Call;
import io.waybill.http.call.Problem;
import io.waybill.http.call.Threads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Receiving: a request takes one message on a lease, and a later request, or the clock, ends the lease. */
public final class Leases {

    private static final int MAX_LEASES = 10_000;

    /** Less than the idle timeout, which would cut a longer wait short. */
    private static final long MAX_WAIT_MS = 50_000;

    private static final long MIN_LEASE_MS = 100;
    private static final long DEFAULT_LEASE_MS = 30_000;
    private static final long MAX_LEASE_MS = 3_600_000;
    private static final int MAX_TEXT_CHARS = 1024;

    /** A larger body, or one that could inflate to that, may need a copy. Such answers are written one at a time. */
    private static final int LARGE_BYTES = 256 << 10;

    private record Lease(@Nullable String user, Receiver receiver, long timer) {}

    private final Threads threads;
    private final Map<String, Lease> leases = new HashMap<>();
    private Future<Void> lastLargeAnswer = Future.succeededFuture();
    private long receives;

    public Leases(Threads threads) {
        this.threads = threads;
    }

    public Future<Void> receive(Call call, Destination.Kind kind) {
        Destination destination = call.destination(kind);
        long waitMs = call.query().number("waitMs", 0, MAX_WAIT_MS, 0);
        long leaseMs = call.query().number("leaseMs", MIN_LEASE_MS, MAX_LEASE_MS, DEFAULT_LEASE_MS);
        String durableName = call.query().text("subscription", MAX_TEXT_CHARS);
        if (leases.size() >= MAX_LEASES) {
            throw new Problem(503, MAX_LEASES + " leases are open. Acknowledge or reject some first.");
        }
        String name = "http-receive:" + ++receives;
        String clientId = durableName == null ? name : "http:" + destination.name() + ":" + durableName;
        Subscription wanted = new Subscription(
                name, destination, durableName, call.query().text("selector"), 0, 0, false, false, false);
        Receiver receiver = new Receiver(new Visit(call.client(name, clientId)));
        call.request().response().closeHandler(closed -> threads.tell(receiver::leave));
        return threads.<Optional<MessageView>>asClient(
                        (engine, outcome) -> receiver.pull(engine, wanted, waitMs, outcome))
                .compose(pulled -> {
                    if (pulled.isPresent()) {
                        return offer(call, receiver, pulled.get(), leaseMs);
                    }
                    threads.tell(receiver::leave);
                    return call.answerNoContent();
                })
                .onFailure(failure -> threads.tell(receiver::leave));
    }

    public Future<Void> acknowledge(Call call) {
        return settle(call, (subscriber, held) -> subscriber.acknowledge(held, null));
    }

    public Future<Void> reject(Call call) {
        String cause = call.query().text("cause", MAX_TEXT_CHARS);
        return settle(call, (subscriber, held) -> subscriber.reject(held, Reason.REJECTED, cause));
    }

    private Future<Void> offer(Call call, Receiver receiver, MessageView message, long leaseMs) {
        Supplier<Future<Void>> answering = () -> {
            String id = UUID.randomUUID().toString();
            return threads.onWorker(() -> new LeaseAnswer(id, System.currentTimeMillis() + leaseMs, message))
                    .compose(answer -> grant(call, id, receiver, answer, leaseMs));
        };
        if (message.shownBytes(LeaseAnswer.maxBodyBytes(message)) < LARGE_BYTES) {
            return answering.get();
        }
        lastLargeAnswer = lastLargeAnswer.transform(earlier -> answering.get());
        return lastLargeAnswer;
    }

    /** From here on the message may have been seen, so only the lease's end gives it back. */
    private Future<Void> grant(Call call, String id, Receiver receiver, LeaseAnswer answer, long leaseMs) {
        if (call.request().response().closed()) {
            return Future.succeededFuture();
        }
        call.request().response().closeHandler(null);
        leases.put(id, new Lease(call.caller().user(), receiver, threads.after(leaseMs, () -> expire(id))));
        return answer.writeTo(call.request().response()).transform(sent -> {
            if (sent.succeeded()) {
                threads.tell(receiver::written);
            } else {
                expire(id);
            }
            return Future.succeededFuture();
        });
    }

    private Future<Void> settle(Call call, BiConsumer<Subscriber, List<Delivery>> how) {
        String id = call.path().required("lease");
        Lease lease = leases.get(id);
        if (lease == null || !Objects.equals(lease.user(), call.caller().user())) {
            throw new Problem(404, "There is no such lease. It was settled, or it ran out and its message went back.");
        }
        leases.remove(id);
        threads.cancel(lease.timer());
        return threads.<Void>asClient((engine, outcome) -> lease.receiver().settle(how, outcome))
                .andThen(result -> threads.tell(lease.receiver()::leave))
                .compose(settled -> call.answerNoContent());
    }

    private void expire(String id) {
        Lease lease = leases.remove(id);
        if (lease != null) {
            threads.cancel(lease.timer());
            threads.tell(lease.receiver()::expire);
        }
    }
}
