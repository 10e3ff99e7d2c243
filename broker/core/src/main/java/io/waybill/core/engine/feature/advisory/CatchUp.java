package io.waybill.core.engine.feature.advisory;

import io.waybill.core.engine.api.BrokerEvent;
import io.waybill.core.engine.routing.DestinationCatalog;
import io.waybill.core.message.Destination;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets a new watcher hear of changes while it is still being told, in steps, what is there. It hears of nothing twice,
 * and meanwhile of no end without its start.
 */
final class CatchUp {

    private final DestinationCatalog catalog;
    private final Consumer<BrokerEvent> ofPresent;
    private final Consumer<BrokerEvent> ofChanges;

    /** Null once it has caught up. */
    private @Nullable Set<BrokerEvent> told = new HashSet<>();

    CatchUp(DestinationCatalog catalog, Consumer<BrokerEvent> ofPresent, Consumer<BrokerEvent> ofChanges) {
        this.catalog = catalog;
        this.ofPresent = ofPresent;
        this.ofChanges = ofChanges;
    }

    void present(BrokerEvent start) {
        if (told != null && told.add(start)) {
            ofPresent.accept(start);
        }
    }

    void changed(BrokerEvent event) {
        if (told == null || isNews(event, told)) {
            ofChanges.accept(event);
        }
    }

    void end() {
        told = null;
    }

    private boolean isNews(BrokerEvent event, Set<BrokerEvent> known) {
        if (event instanceof BrokerEvent.ConsumerAdded added) {
            // A bridge's peer cannot subscribe to a temporary destination that it has not heard of.
            for (Destination part : added.subscription().destination().parts()) {
                if (part.isTemporary() && catalog.includes(part)) {
                    present(new BrokerEvent.DestinationAdded(part));
                }
            }
            return known.add(event);
        } else if (event instanceof BrokerEvent.ConsumerRemoved it) {
            return known.remove(new BrokerEvent.ConsumerAdded(it.client(), it.subscription()));
        } else if (event instanceof BrokerEvent.ProducerRemoved it) {
            return known.remove(new BrokerEvent.ProducerAdded(it.client(), it.producerId(), it.destination()));
        } else if (event instanceof BrokerEvent.DestinationRemoved it) {
            return known.remove(new BrokerEvent.DestinationAdded(it.destination()));
        } else if (event instanceof BrokerEvent.Disconnected it) {
            return known.remove(new BrokerEvent.Connected(it.client()));
        }
        boolean starts = event instanceof BrokerEvent.ProducerAdded
                || event instanceof BrokerEvent.DestinationAdded
                || event instanceof BrokerEvent.Connected;
        return !starts || known.add(event);
    }
}
