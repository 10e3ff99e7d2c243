package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.load.IdleClients;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.Bound;
import io.waybill.bench.report.Metric.Detail;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;

/** Whether one busy queue pays for many idle queues and connections. */
record IdleClientsWorkload(SteadyWorkload busyQueue) implements BenchWorkload.Fresh {
    private static final int QUEUES = 10_000;
    private static final int IDLE_CONNECTIONS = 5_000;
    private static final Metric RATE_KEPT = new Metric("rate kept", Unit.PERCENT, new Bound(80));
    /** Room for pools that start lazily, and far below a thread for each queue or connection. */
    private static final Metric THREADS_ADDED = new Metric("threads added", Unit.COUNT, new Bound(50));

    private static final Metric RATE = new Metric("rate", Unit.PER_SECOND, new Detail());

    @Override
    public String name() {
        return "crowded";
    }

    @Override
    public String description() {
        return busyQueue.name() + " before and after adding 10,000 queues of one message and 5,000 idle connections";
    }

    @Override
    public Measurement run(Installer installer, RunParameters method)
            throws IOException, JMSException, InterruptedException {
        try (BrokerInstallation broker = installer.install(busyQueue.setup());
                LoadClient idle = method.clientOf(broker)) {
            method.start(broker);
            Measurement alone = busyQueue.run(broker, method, method.warmUp(), method.measured());
            long threadsAlone = broker.threadCount();

            IdleClients.gather(idle, QUEUES, IDLE_CONNECTIONS);
            Measurement crowded = busyQueue.run(broker, method, RunParameters.RAMP, method.measured());
            idle.throwIfFailed();
            return new Measurement(
                    List.of(
                            new Reading(RATE_KEPT, 100 * crowded.headline() / alone.headline()),
                            new Reading(THREADS_ADDED, (double) Math.max(0, broker.threadCount() - threadsAlone)),
                            new Reading(RATE, crowded.headline())),
                    alone.faults().plus(crowded.faults()));
        }
    }
}
