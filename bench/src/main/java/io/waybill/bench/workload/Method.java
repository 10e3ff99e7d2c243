package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.load.Client;
import java.io.IOException;
import java.time.Duration;

/**
 * The sizes and client settings that every broker is measured with.
 *
 * @param backlogMessages the size of the backlog, from which the growth loads take theirs too
 */
public record Method(int rounds, Duration warmUp, Duration measured, long backlogMessages, String clientOptions) {
    /** Lets new connections and a resumed process settle before the clock starts. */
    public static final Duration RAMP = Duration.ofSeconds(1);

    /** Launches the broker and returns once it accepts clients. */
    public void start(Instance broker) throws IOException {
        broker.launch();
        clientOf(broker).awaitBroker(broker::isAlive);
        broker.recordSettings();
    }

    Client clientOf(Instance broker) {
        return new Client(broker.ports().openWire(), broker.ports().stomp(), clientOptions);
    }
}
