package io.waybill.stomp.session;

import io.waybill.core.engine.Browser;
import io.waybill.core.engine.BrowserLink;
import io.waybill.core.engine.Client;
import io.waybill.core.engine.Presentation;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Transaction;
import io.waybill.core.message.Message;
import io.waybill.stomp.codec.OutboundFrame;
import io.waybill.stomp.codec.StompRequest;
import io.waybill.transport.EngineEndpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A subscription with {@code browser:true}. Its acknowledgements change nothing, and only ask for more. */
final class StompBrowser extends StompSubscription implements BrowserLink {

    private final Browser browser;

    StompBrowser(
            StompRequest.Subscribe request,
            EngineEndpoint<OutboundFrame> wire,
            UnackedMessages unacked,
            Client client,
            @Nullable String selector)
            throws Refusal {
        super(request, wire, unacked);
        browser = client.browse(request.destination(), selector, request.prefetch(), this);
    }

    @Override
    public void show(Presentation presentation, Message message) {
        send(presentation, message);
    }

    @Override
    public void end() {
        wire.send(new OutboundFrame.BrowseEnd(request.id(), request.destination()));
    }

    @Override
    void settle(List<Presentation> messages, @Nullable Transaction transaction) {
        browser.grant(messages.size());
    }

    @Override
    void reject(List<Presentation> messages, @Nullable String cause) {
        browser.grant(messages.size());
    }

    @Override
    void close() {
        browser.close();
    }
}
