package io.waybill.simulation.client;

import io.waybill.core.engine.api.Browser;
import io.waybill.core.engine.api.BrowserListener;
import io.waybill.core.engine.api.DeliveryInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Message;
import io.waybill.simulation.history.ObservedBacklog;
import io.waybill.simulation.history.ObservedBrowse;
import io.waybill.simulation.seed.CoverageEvent;
import java.util.ArrayList;

/** Browses a queue again and again, and sometimes gives up halfway. */
public final class BrowsingClient extends SimulatedClient {

    private final ObservedBacklog queue;
    private Browser browser;

    public BrowsingClient(ClientContext context, String name, ObservedBacklog queue) {
        super(context, name);
        this.queue = queue;
    }

    @Override
    void act() {
        if (browser == null) {
            if (context.mishap(10)) {
                browse();
            }
        } else if (context.mishap(50)) {
            browser.close();
            browser = null;
        } else {
            browser.grant(random.among(0, 3, 100));
        }
    }

    private void browse() {
        ObservedBrowse browse =
                new ObservedBrowse(queue, ColourSelectors.orNone(random), history.now(), new ArrayList<>());
        try {
            browser = connection.client.browse(
                    queue.destination, browse.selector(), random.among(0, 5), new BrowserListener() {
                        @Override
                        public void show(DeliveryInfo presentation, Message message) {
                            browse.shown().add(history.sent(message.id()));
                            context.coverage.count(CoverageEvent.BROWSED);
                        }

                        @Override
                        public void end() {
                            history.browsed(browse);
                            browser = null;
                        }
                    });
        } catch (Refusal refusal) {
            expectEviction(refusal);
        }
    }

    @Override
    void disconnected() {
        browser = null;
    }

    @Override
    public boolean isDone() {
        return browser == null;
    }
}
