package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.broker.Setup;
import io.waybill.bench.check.Verdict;
import io.waybill.bench.load.Client;
import io.waybill.bench.load.Consumers;
import io.waybill.bench.load.Producers;
import io.waybill.bench.load.Shape;
import io.waybill.bench.report.Figure;
import io.waybill.bench.report.Figure.Bound;
import io.waybill.bench.report.Figure.Detail;
import io.waybill.bench.report.Figure.Unit;
import io.waybill.bench.workload.Outcome.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.List;

/** How long connected clients go without service when the leader of a cluster with a deep queue dies. */
final class Failover implements Workload.Fresh {
    private static final Figure OUTAGE = new Figure("kill to send and delivery", Unit.SECONDS, new Bound(3));
    private static final Figure ELECTION = new Figure("kill to a new leader accepting", Unit.SECONDS, new Detail());
    private static final Figure FILL = new Figure("fill", Unit.PER_SECOND, new Detail());
    private static final Figure DRAIN = new Figure("drain, on two nodes", Unit.PER_SECOND, new Detail());

    private static final String DEEP_QUEUE = "failover.deep";
    private static final String OTHER_QUEUE = "failover.other";

    @Override
    public String name() {
        return "failover";
    }

    @Override
    public String description() {
        return "three new nodes, not warmed, are filled as in `backlog`; then kill -9 of the leader, until clients that"
                + " were connected to it have a send confirmed and a message delivered, with the failover transport's"
                + " default back-off; then the queue is drained and checked";
    }

    @Override
    public Outcome run(Installer installer, Method method) throws IOException, JMSException, InterruptedException {
        long messages = method.backlogMessages();
        try (Instance cluster = installer.install(Setup.CLUSTER);
                Client client = method.clientOf(cluster)) {
            method.start(cluster);
            long[] queuedByProducer;
            double fillRate;
            try (Client filling = method.clientOf(cluster)) {
                Producers producers = new Producers(filling, BacklogCycle.SHAPE, DEEP_QUEUE);
                long fillNs = System.nanoTime();
                producers.send(messages);
                fillRate = messages / Stopwatch.secondsSince(fillNs);
                queuedByProducer = producers.sentByProducer();
            }
            Consumers consumers = Consumers.ofBacklog(client, BacklogCycle.SHAPE, DEEP_QUEUE);
            Producers sender = new Producers(client, Shape.ONE_BY_ONE, OTHER_QUEUE);
            sender.send(1);
            int leader = client.awaitBroker(cluster::isAlive);

            long killNs = System.nanoTime();
            cluster.kill(leader);
            client.awaitBroker(cluster::isAlive);
            double electionSeconds = Stopwatch.secondsSince(killNs);
            sender.send(1);
            // Each has dropped what the old leader had sent ahead, so a message now comes from the new one.
            consumers.start();
            consumers.awaitConsumed(1);
            double outageSeconds = Stopwatch.secondsSince(killNs);

            long drainNs = System.nanoTime();
            consumers.awaitConsumed(messages);
            List<Reading> readings = List.of(
                    new Reading(OUTAGE, outageSeconds),
                    new Reading(ELECTION, electionSeconds),
                    new Reading(FILL, fillRate),
                    new Reading(DRAIN, messages / Stopwatch.secondsSince(drainNs)));
            return new Outcome(readings, consumers.finish(queuedByProducer).plus(receiveAll(client, sender)));
        }
    }

    private static Verdict receiveAll(Client client, Producers sender) throws JMSException, InterruptedException {
        Consumers receiver = Consumers.ofBacklog(client, Shape.ONE_BY_ONE, OTHER_QUEUE);
        receiver.start();
        receiver.awaitConsumed(sender.sent());
        return receiver.finish(sender.sentByProducer());
    }
}
