package io.waybill.flows.component;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.core.message.JmsHeader;
import io.waybill.flows.session.Flow;
import io.waybill.flows.session.FlowMessage;
import io.waybill.flows.session.FlowSession;
import io.waybill.flows.session.FlowTransaction;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import org.apache.camel.Consumer;
import org.apache.camel.Exchange;
import org.apache.camel.MultipleConsumersSupport;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.camel.support.DefaultProducer;
import org.apache.camel.support.ExchangeHelper;
import org.jspecify.annotations.Nullable;

/** One destination, and sending to it. */
final class WaybillEndpoint extends DefaultEndpoint implements MultipleConsumersSupport {

    /** {@code subscription} names a durable subscription. */
    record ConsumerOptions(
            @Nullable String selector, @Nullable String subscription, int consumers, boolean exclusive) {}

    /** What is null is left to the message's headers. */
    record ProducerOptions(
            @Nullable Boolean persistent, @Nullable Duration timeToLive) {}

    private final WaybillComponent component;
    private final Destination destination;
    private final ConsumerOptions consuming;
    private final ProducerOptions sending;

    WaybillEndpoint(
            String uri,
            WaybillComponent component,
            Destination destination,
            ConsumerOptions consuming,
            ProducerOptions sending) {
        super(uri, component);
        this.component = component;
        this.destination = destination;
        this.consuming = consuming;
        this.sending = sending;
    }

    @Override
    public boolean isMultipleConsumersSupported() {
        return true;
    }

    @Override
    public Consumer createConsumer(Processor processor) {
        return new WaybillConsumer(this, processor, component, destination, consuming);
    }

    @Override
    public Producer createProducer() {
        return new DefaultProducer(this) {
            @Override
            public void process(Exchange exchange) throws IOException, Refusal {
                send(exchange);
            }
        };
    }

    private void send(Exchange exchange) throws IOException, Refusal {
        FlowMessage message = ExchangeMapper.messageOf(exchange);
        if (sending.persistent() != null) {
            message.headers()
                    .put(
                            JmsHeader.DELIVERY_MODE.key(),
                            sending.persistent() ? JmsHeader.PERSISTENT : JmsHeader.NON_PERSISTENT);
        }
        if (sending.timeToLive() != null && !sending.timeToLive().isZero()) {
            message.headers()
                    .put(
                            JmsHeader.EXPIRATION.key(),
                            System.currentTimeMillis() + sending.timeToLive().toMillis());
        }
        FlowTransaction transaction = ExchangeMapper.transactionOf(exchange);
        if (transaction == null || !transaction.offer(message, destination)) {
            sendAlone(
                    message,
                    component.flow(Objects.requireNonNullElseGet(
                            exchange.getFromRouteId(), () -> ExchangeHelper.getRouteId(exchange))));
        }
        ExchangeMapper.noteSent(exchange);
    }

    /** For a timer or another component, which has nothing to commit with. It is stored before the route goes on. */
    private void sendAlone(FlowMessage message, Flow flow) throws Refusal {
        try (FlowSession session = flow.connect(flow.identity())) {
            FlowTransaction transaction = FlowTransaction.on(session, "flow " + flow.id(), null);
            transaction.send(message, destination);
            transaction.commit();
        }
    }
}
