package io.waybill.core.engine.routing;

import io.waybill.core.engine.queue.Dispatcher;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.queue.TrafficMeter;
import io.waybill.core.message.Destination;
import io.waybill.core.state.BacklogKind;
import io.waybill.core.state.Destinations;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What was published to each known topic, and what left its subscriptions that have ended. A queue counts for itself. */
public final class TopicMeters implements Dispatchers.Observer {

    private final Destinations destinations;
    private final Map<Destination, TrafficMeter> byTopic = new HashMap<>();

    public TopicMeters(Destinations destinations) {
        this.destinations = destinations;
    }

    public @Nullable TrafficMeter find(Destination topic) {
        return byTopic.get(topic);
    }

    /** A send was accepted. */
    public void sent(Destination destination, int size) {
        if (destination.isTopic()) {
            TrafficMeter meter = meterOf(destination);
            if (meter != null) {
                meter.sizes().add(size);
            } else if (destination.isComposite()) {
                destination.parts().forEach(part -> sent(part, size));
            }
        }
    }

    @Override
    public void removing(Dispatcher backlog) {
        TrafficMeter topic =
                backlog.backlog().kind() == BacklogKind.SUBSCRIPTION ? meterOf(backlog.destination()) : null;
        if (topic != null) {
            topic.addOutflow(backlog.meter());
        }
    }

    void forget(Destination topic) {
        byTopic.remove(topic);
    }

    private @Nullable TrafficMeter meterOf(Destination topic) {
        TrafficMeter meter = byTopic.get(topic);
        if (meter == null && destinations.isKnown(topic)) {
            meter = new TrafficMeter();
            byTopic.put(topic, meter);
        }
        return meter;
    }
}
