package io.waybill.flows.component;

import io.waybill.core.message.Destination;
import io.waybill.flows.session.Flow;
import io.waybill.flows.session.FlowDestinations;
import java.time.Duration;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.Endpoint;
import org.apache.camel.support.DefaultComponent;

/** {@code waybill:queue:NAME} and {@code waybill:topic:NAME}: the broker's own destinations, with no socket between. */
public final class WaybillComponent extends DefaultComponent {
    private static final int MAX_CONSUMERS = 64;
    private static final Pattern ADDRESS = Pattern.compile("(queue|topic):(?://)?(.*)");

    private final Function<String, Flow> flows;

    /** {@code flows} gives the flow that has a route's id. */
    public WaybillComponent(Function<String, Flow> flows) {
        this.flows = flows;
    }

    @Override
    protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters) {
        Matcher address = ADDRESS.matcher(remaining);
        if (!address.matches()) {
            throw new IllegalArgumentException(
                    "Write waybill:queue:NAME or waybill:topic:NAME, not waybill:" + remaining);
        }
        boolean topic = address.group(1).equals("topic");
        Destination destination = FlowDestinations.checked(
                topic ? Destination.topic(address.group(2)) : Destination.queue(address.group(2)));
        var consuming = new WaybillEndpoint.ConsumerOptions(
                getAndRemoveParameter(parameters, "selector", String.class),
                getAndRemoveParameter(parameters, "subscription", String.class),
                getAndRemoveParameter(parameters, "concurrentConsumers", Integer.class, 1),
                getAndRemoveParameter(parameters, "exclusive", Boolean.class, false));
        if (consuming.consumers() < 1 || consuming.consumers() > (topic ? 1 : MAX_CONSUMERS)) {
            throw new IllegalArgumentException(
                    "concurrentConsumers must be from 1 to " + MAX_CONSUMERS + " on a queue, and 1 on a topic");
        } else if (consuming.subscription() != null && !topic) {
            throw new IllegalArgumentException("subscription is for topics; a queue keeps its messages anyway");
        }
        var sending = new WaybillEndpoint.ProducerOptions(
                getAndRemoveParameter(parameters, "persistent", Boolean.class),
                getAndRemoveParameter(parameters, "timeToLive", Duration.class));
        return new WaybillEndpoint(uri, this, destination, consuming, sending);
    }

    Flow flow(String routeId) {
        return flows.apply(routeId);
    }
}
