package io.waybill.http.messaging;

import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.SessionListener;
import io.waybill.http.call.Problem;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The engine's client for one send or one lease. Once it is made, only the engine's thread touches it. */
final class HttpSession implements SessionListener {

    private final ClientInfo info;
    private @Nullable Session client;
    private @Nullable CompletableFuture<?> awaited;
    private long unwrittenBytes;
    private @Nullable Problem ended;

    HttpSession(ClientInfo info) {
        this.info = info;
    }

    Session connect(Engine engine) throws Refusal {
        Session connected = engine.connect(info, this);
        client = connected;
        return connected;
    }

    /** Fails this outcome if the engine ends the client first, since no answer comes after that. */
    void await(CompletableFuture<?> outcome) {
        awaited = outcome;
        if (ended != null) {
            fail(ended);
        }
    }

    /** The response has left, so what it carried no longer counts against the broker's outbound memory. */
    void written() {
        if (client != null && unwrittenBytes > 0) {
            client.flushed(unwrittenBytes);
            unwrittenBytes = 0;
        }
    }

    /** Takes back a request that still waits for room. One that was let in gets its own answer, which comes first. */
    void withdraw(Problem why) {
        if (client != null) {
            client.close();
            client.answer(refusal -> fail(why));
        }
    }

    void leave() {
        if (client != null) {
            client.close();
            client.disconnected();
        }
    }

    /** Leaves without a goodbye, which the engine takes for a crash. */
    void vanish() {
        if (client != null) {
            client.disconnected();
        }
    }

    @Override
    public void flush(long messageBytes) {
        unwrittenBytes += messageBytes;
    }

    @Override
    public void reading(boolean on) {
        // A request is read whole before the engine hears of it, and its sender then waits for the answer.
    }

    @Override
    public void disconnect(String reason) {
        ended = new Problem(503, "The request was ended because " + reason + ".");
        fail(ended);
    }

    private void fail(Problem why) {
        if (awaited != null) {
            awaited.completeExceptionally(why);
        }
    }
}
