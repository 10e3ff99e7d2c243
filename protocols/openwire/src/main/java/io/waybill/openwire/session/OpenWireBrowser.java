package io.waybill.openwire.session;

import io.waybill.core.engine.api.Browser;
import io.waybill.core.engine.api.BrowserListener;
import io.waybill.core.engine.api.DeliveryInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.Command.ConsumerInfo;
import io.waybill.openwire.codec.Command.MessageAck;
import org.jspecify.annotations.Nullable;

/** A queue browser. It acknowledges as a consumer would, which settles nothing and only makes room for more. */
final class OpenWireBrowser implements ConsumerEndpoint, BrowserListener {

    private final DispatchSender dispatches;
    private final Browser browser;
    private int prefetch;
    /** Granted to the engine, and not yet shown. */
    private long credit;

    private long unacknowledged;

    OpenWireBrowser(Session client, ConsumerInfo info, DispatchSender dispatches) throws Refusal {
        this.dispatches = dispatches;
        prefetch = Math.max(0, info.prefetch());
        credit = prefetch;
        browser = client.browse(info.destination(), info.selector(), prefetch, this);
    }

    @Override
    public void show(DeliveryInfo presentation, Message message) {
        credit--;
        unacknowledged++;
        dispatches.show(presentation, message);
    }

    @Override
    public void end() {
        dispatches.sendEmpty();
    }

    /** A transacted session reports a message twice, so a count can be more than is out. */
    @Override
    public Match acknowledge(MessageAck ack, @Nullable Transaction transaction) {
        unacknowledged = Math.max(0, unacknowledged - Math.max(1, ack.count()));
        fillPrefetch();
        return Match.EXACT;
    }

    /** It never times out: the client would take the empty dispatch for the end of the queue. */
    @Override
    public void pull(long timeoutMs) {
        grant(1 - credit);
    }

    @Override
    public void setPrefetch(int newPrefetch) {
        prefetch = newPrefetch;
        fillPrefetch();
    }

    @Override
    public void close(long lastDelivered, boolean shared) {
        browser.close();
    }

    private void fillPrefetch() {
        grant(prefetch - unacknowledged - credit);
    }

    private void grant(long more) {
        if (more > 0) {
            credit += more;
            browser.grant((int) more);
        }
    }
}
