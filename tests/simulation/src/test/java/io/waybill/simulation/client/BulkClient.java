package io.waybill.simulation.client;

import io.waybill.core.engine.admin.Selection;
import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;

/**
 * Gives the engine more work than one step may take. It fills a queue of its own with messages that all expire at one
 * moment, and sometimes has them purged before that.
 */
public final class BulkClient extends SimulatedClient {

    private static final Destination QUEUE = Destination.queue("bulk");
    private static final int MESSAGES = 6000;
    private static final int SENDS_PER_STEP = 200;
    private static final int LIFE_MS = 8000;

    private final long expiresAtMs = context.clock.wallMs() + LIFE_MS;
    private boolean purges = random.oneIn(2);
    private int sent;

    public BulkClient(ClientContext context, String name) {
        super(context, name);
    }

    @Override
    void act() {
        if (sent < MESSAGES) {
            for (int i = 0; i < SENDS_PER_STEP; i++) {
                connection.client.send(next(), null, Confirm.ONLY_IF_REFUSED, refusal -> {});
            }
        } else if (purges) {
            purges = false;
            try {
                context.broker.engine().operator().purge(QUEUE, Selection.ALL, name, outcome -> {});
            } catch (Refusal lostInACrash) {
                // Then there is nothing to purge.
            }
        }
    }

    private Message next() {
        return new Message(
                new MessageId(name, ++sent),
                QUEUE,
                false,
                4,
                context.clock.wallMs(),
                expiresAtMs,
                MessageGenerator.group(sent),
                0,
                null,
                null,
                null,
                null,
                Message.NO_BYTES,
                Message.NO_BYTES,
                Body.NONE);
    }

    @Override
    void disconnected() {}

    @Override
    public boolean isDone() {
        return true;
    }
}
