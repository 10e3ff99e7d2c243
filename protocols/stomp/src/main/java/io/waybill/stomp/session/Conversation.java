package io.waybill.stomp.session;

import io.waybill.core.engine.Engine;
import io.waybill.core.engine.Refusal;
import io.waybill.stomp.codec.Outbound;
import io.waybill.stomp.codec.Request;
import io.waybill.transport.EngineEnd;
import io.waybill.transport.Inbox;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that is said on one socket. The decoder sees to it that the first request is a CONNECT, or is fatal. */
public final class Conversation implements Inbox<Request> {

    private final Engine engine;
    private final EngineEnd<Outbound> wire;
    private final String connectionId;
    private final Replies replies;
    private @Nullable Connection connection;

    public Conversation(Engine engine, EngineEnd<Outbound> wire, String connectionId) {
        this.engine = engine;
        this.wire = wire;
        this.connectionId = connectionId;
        this.replies = new Replies(wire);
    }

    @Override
    public void received(List<Request> requests) {
        for (Request request : requests) {
            if (connection != null) {
                connection.handle(request);
            } else if (request.command() instanceof Request.Connect connect) {
                open(connect, request.receipt());
            } else if (request.command() instanceof Request.Fatal fatal) {
                turnAway(fatal.reason(), request.receipt());
            }
        }
    }

    private void open(Request.Connect connect, @Nullable String receipt) {
        try {
            connection = new Connection(engine, connectionId, connect, receipt, wire, replies);
        } catch (Refusal refusal) {
            turnAway(String.valueOf(refusal.getMessage()), receipt);
        }
    }

    private void turnAway(String reason, @Nullable String receipt) {
        replies.lastWords(reason, receipt);
        wire.close();
    }

    /** Unless DISCONNECT came first, the engine takes this for a crash. */
    @Override
    public void disconnected() {
        if (connection != null) {
            connection.disconnected();
        }
    }
}
