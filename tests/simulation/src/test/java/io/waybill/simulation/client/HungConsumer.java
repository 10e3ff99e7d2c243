package io.waybill.simulation.client;

/** Subscribes and then never acknowledges, not even in the calm. Only an ack-timeout gets its messages back. */
public final class HungConsumer extends SimulatedConsumer {

    public HungConsumer(ClientContext context, String name, ConsumerSource source) {
        super(context, name, source);
    }

    @Override
    void act() {
        if (buffer == null && context.mishap(20)) {
            super.act();
        }
    }

    @Override
    public boolean isDone() {
        return true;
    }
}
