package io.waybill.http.messaging;

import io.vertx.core.Future;
import io.waybill.core.engine.Confirm;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.http.call.Call;
import io.waybill.http.call.Fields;
import io.waybill.http.call.Problem;
import io.waybill.http.call.Threads;
import io.waybill.transport.InboundBudget;
import java.util.UUID;

/** Turns a request into a message, and answers once the engine has it safe. */
public final class Sends {

    /** How long flow control may hold a send back. It is less than the idle timeout, so the sender hears why. */
    private static final long MAX_BLOCKED_MS = 30_000;

    private final Threads threads;
    private final Uploads uploads;

    /**
     * One for all requests, because the engine remembers only so many producers in order to spot their resends. JMS
     * clients expect a connection's id, a session's number and a producer's.
     */
    private final String producer = "ID:http-" + UUID.randomUUID() + ":1:1";

    private long sends;

    public Sends(Threads threads, InboundBudget budget) {
        this.threads = threads;
        uploads = new Uploads(budget);
    }

    public Future<Void> send(Call call, Destination.Kind kind) {
        Destination destination = call.destination(kind);
        MessageReader reader = new MessageReader(call.request().headers());
        String user = call.caller().user();
        return uploads.read(
                        call.request(),
                        content -> reader.read(nextId(), user, destination, content),
                        message -> store(call, message))
                .compose(id -> call.answer(
                        201,
                        Call.JSON,
                        new Fields().put("id", id.toString()).json().toBuffer()));
    }

    MessageId nextId() {
        return new MessageId(producer, ++sends);
    }

    /** For the message that was made with the last {@link #nextId}. It ends when the message is safe. */
    Future<MessageId> store(Call call, Message message) {
        String name = "http-send:" + sends;
        Visit visit = new Visit(call.client(name, name));
        Future<Void> stored = threads.asClient((engine, outcome) -> {
            visit.await(outcome);
            visit.connect(engine).send(message, null, Confirm.WHEN_SAFE, Threads.replyTo(outcome));
        });
        // Not the message, which the close handler would keep on the heap for as long as the connection is open.
        Destination destination = message.destination();
        Runnable giveUp = () -> threads.tell(() -> visit.withdraw(new Problem(
                503, destination + " has no room for the message, so it was not stored. Try again later.")));
        long timer = threads.after(MAX_BLOCKED_MS, giveUp);
        call.request().response().closeHandler(closed -> giveUp.run());
        return stored.map(message.id()).andThen(result -> {
            threads.cancel(timer);
            threads.tell(visit::leave);
        });
    }
}
