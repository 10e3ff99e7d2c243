package io.waybill.amqp.session;

import io.waybill.core.engine.api.Browser;
import io.waybill.core.engine.api.BrowserListener;
import io.waybill.core.engine.api.DeliveryInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.jspecify.annotations.Nullable;

/** Shows what a queue held when the link was attached. What its client says of those messages changes nothing. */
final class BrowserLink extends SendingLink implements BrowserListener {

    private final Browser browser;

    /** Granted to the engine, and not yet shown. */
    private long outstanding;

    private boolean ended;

    BrowserLink(Place place, Attach asked, Destination queue, @Nullable String selector) throws Refusal {
        super(place, asked);
        browser = connection.client.browse(queue, selector, 0, this);
    }

    @Override
    void creditChanged(boolean lowered) {
        int more = (int) Math.max(0, Math.min(Integer.MAX_VALUE, wanted() - outstanding));
        if (ended) {
            connection.inOrder(this::nothingMore);
        } else if (more > 0) {
            outstanding += more;
            browser.grant(more);
        }
    }

    @Override
    public void show(DeliveryInfo presentation, Message message) {
        outstanding--;
        offer(presentation, message);
    }

    @Override
    public void end() {
        ended = true;
        nothingMore();
    }

    @Override
    void sent(DeliveryInfo info, Message message, int id) {}

    @Override
    void unreadable(DeliveryInfo info, String reason) {
        connection.later(() -> creditChanged(false));
    }

    @Override
    void release(boolean closed) throws Refusal {
        super.release(closed);
        browser.close();
    }
}
