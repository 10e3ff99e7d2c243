package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.load.Client;
import io.waybill.bench.load.Crowd;
import io.waybill.bench.report.Figure;
import io.waybill.bench.report.Figure.Bound;
import io.waybill.bench.report.Figure.Detail;
import io.waybill.bench.report.Figure.Unit;
import io.waybill.bench.workload.Outcome.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;

/** Whether one busy queue pays for many idle queues and connections. */
record Crowded(Steady busyQueue) implements Workload.Fresh {
    private static final int QUEUES = 10_000;
    private static final int IDLE_CONNECTIONS = 5_000;
    private static final Figure RATE_KEPT = new Figure("rate kept", Unit.PERCENT, new Bound(80));
    /** Room for pools that start lazily, and far below a thread for each queue or connection. */
    private static final Figure THREADS_ADDED = new Figure("threads added", Unit.COUNT, new Bound(50));

    private static final Figure RATE = new Figure("rate", Unit.PER_SECOND, new Detail());

    @Override
    public String name() {
        return "crowded";
    }

    @Override
    public String description() {
        return busyQueue.name() + " before and after adding 10,000 queues of one message and 5,000 idle connections";
    }

    @Override
    public Outcome run(Installer installer, Method method) throws IOException, JMSException, InterruptedException {
        try (Instance broker = installer.install(busyQueue.setup());
                Client crowd = method.clientOf(broker)) {
            method.start(broker);
            Outcome alone = busyQueue.run(broker, method, method.warmUp(), method.measured());
            long threadsAlone = broker.threadCount();

            Crowd.gather(crowd, QUEUES, IDLE_CONNECTIONS);
            Outcome crowded = busyQueue.run(broker, method, Method.RAMP, method.measured());
            crowd.throwIfFailed();
            return new Outcome(
                    List.of(
                            new Reading(RATE_KEPT, 100 * crowded.headline() / alone.headline()),
                            new Reading(THREADS_ADDED, (double) Math.max(0, broker.threadCount() - threadsAlone)),
                            new Reading(RATE, crowded.headline())),
                    alone.verdict().plus(crowded.verdict()));
        }
    }
}
