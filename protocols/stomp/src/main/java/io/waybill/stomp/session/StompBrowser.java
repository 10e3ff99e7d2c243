package io.waybill.stomp.session;

import io.waybill.core.engine.api.Browser;
import io.waybill.core.engine.api.BrowserListener;
import io.waybill.core.engine.api.DeliveryInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Message;
import io.waybill.stomp.codec.OutboundFrame;
import io.waybill.stomp.codec.StompRequest;
import io.waybill.transport.EngineEndpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription with {@code browser:true}. Its acknowledgements change nothing, and only ask for more. */
final class StompBrowser extends StompSubscription implements BrowserListener {

    private final Browser browser;

    StompBrowser(
            StompRequest.Subscribe request,
            EngineEndpoint<OutboundFrame> wire,
            UnackedMessages unacked,
            Session client,
            @Nullable String selector)
            throws Refusal {
        super(request, wire, unacked);
        browser = client.browse(request.destination(), selector, request.prefetch(), this);
    }

    @Override
    public void show(DeliveryInfo presentation, Message message) {
        send(presentation, message);
    }

    @Override
    public void end() {
        wire.send(new OutboundFrame.BrowseEnd(request.id(), request.destination()));
    }

    @Override
    void settle(List<DeliveryInfo> messages, @Nullable Transaction transaction) {
        browser.grant(messages.size());
    }

    @Override
    void reject(List<DeliveryInfo> messages, @Nullable String cause) {
        browser.grant(messages.size());
    }

    @Override
    void close() {
        browser.close();
    }
}
