package io.waybill.flows.component;

import io.waybill.core.engine.api.DeliveryListener;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Subscriber;
import io.waybill.core.engine.api.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.flows.session.Flow;
import io.waybill.flows.session.FlowConsumer;
import io.waybill.flows.session.FlowDelivery;
import io.waybill.flows.session.FlowMessage;
import io.waybill.flows.session.FlowSession;
import io.waybill.flows.session.FlowTransaction;
import java.util.ArrayList;
import java.util.List;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.support.DefaultConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a route for each message of a destination, and commits the route's sends with the message's ack. */
final class WaybillConsumer extends DefaultConsumer implements FlowConsumer.Job {
    private final WaybillComponent component;
    private final Destination destination;
    private final WaybillEndpoint.ConsumerOptions options;
    private final List<FlowConsumer> flowConsumers = new ArrayList<>();

    WaybillConsumer(
            Endpoint endpoint,
            Processor route,
            WaybillComponent component,
            Destination destination,
            WaybillEndpoint.ConsumerOptions options) {
        super(endpoint, route);
        this.component = component;
        this.destination = destination;
        this.options = options;
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        try {
            while (flowConsumers.size() < options.consumers()) {
                flowConsumers.add(FlowConsumer.start(flow(), this));
            }
        } catch (Refusal refusal) {
            doStop();
            throw refusal;
        }
    }

    @Override
    protected void doStop() throws Exception {
        FlowConsumer.stop(flowConsumers);
        flowConsumers.clear();
        super.doStop();
    }

    @Override
    public FlowSession connect() throws Refusal {
        Flow flow = flow();
        return options.consumers() == 1 ? flow.connectAsOwner(flow.identity()) : flow.connect(flow.identity());
    }

    @Override
    public Subscriber subscribe(Session client, DeliveryListener link) throws Refusal {
        return client.subscribe(subscription(), link);
    }

    @Override
    public @Nullable Subscription nonDurable() {
        return destination.isTopic() && options.subscription() == null ? subscription() : null;
    }

    @Override
    public String producerName() {
        return "flow " + getRouteId();
    }

    @Override
    public void handle(FlowDelivery taken, FlowTransaction transaction) throws Exception {
        Exchange exchange =
                ExchangeMapper.exchangeOf(FlowMessage.of(taken, taken.destination()), getEndpoint(), flow());
        ExchangeMapper.run(getProcessor(), exchange, flow(), transaction);
        transaction.commitAcknowledging(taken);
    }

    private Subscription subscription() {
        return new Subscription(
                "flow:" + getRouteId(),
                destination,
                options.subscription(),
                options.selector(),
                FlowConsumer.PREFETCH,
                0,
                options.exclusive(),
                false,
                false);
    }

    private Flow flow() {
        return component.flow(getRouteId());
    }
}
