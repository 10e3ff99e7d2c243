package io.waybill.simulation.client;

import io.waybill.simulation.seed.SeededRandom;
import java.util.function.BooleanSupplier;

/** On which of two brokers the consumers of the bridged queue are. They move now and then, and stay put in the calm. */
public final class ConsumerPlacement {

    private static final int NEAR = 1;
    private static final int FAR = 2;

    private final SeededRandom random;
    private final int oddsOfMove;
    private int brokers = FAR;

    public ConsumerPlacement(SeededRandom random) {
        this.random = random;
        oddsOfMove = random.among(30, 100, 300);
    }

    public BooleanSupplier near(ClientContext context) {
        return () -> includes(NEAR, context);
    }

    public BooleanSupplier far(ClientContext context) {
        return () -> includes(FAR, context);
    }

    private boolean includes(int broker, ClientContext context) {
        if (context.mishap(oddsOfMove)) {
            brokers = random.among(NEAR, NEAR, FAR, FAR, FAR, NEAR | FAR);
        }
        return (brokers & broker) != 0;
    }
}
