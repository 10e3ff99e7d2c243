package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerSetup;
import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.load.TrafficShape.ClientSettings;
import io.waybill.bench.load.TrafficShape.Receiving;
import io.waybill.bench.load.TrafficShape.Sending;
import io.waybill.bench.report.Metric.NoTarget;
import io.waybill.bench.report.Metric.Target;
import io.waybill.bench.report.Metric.TimesPeer;
import java.util.List;

/** What applications commonly do with the stock client at its defaults, with bodies of one size. */
public record EverydayWorkloads(int bodyBytes) {
    public static final int USUAL_BODY_BYTES = 1_024;

    private static final Target TARGET = new TimesPeer(2);

    public List<BenchWorkload> all() {
        return List.of(
                steady(
                        "commit-each",
                        "4 producers and 4 consumers commit each message",
                        shape(4, Sending.COMMIT_EACH, Receiving.COMMIT_EACH)),
                steady(
                        "xa-send",
                        "8 producers prepare and commit an XA transaction for each message",
                        shape(8, Sending.XA, Receiving.AUTO_ACK)),
                steady(
                        "xa-receive",
                        "8 consumers prepare and commit an XA transaction for each message of 8 blocking producers",
                        shape(8, Sending.BLOCKING, Receiving.XA).withConsumers(8)),
                steady(
                        "prefetch-1",
                        "4 producers with transactions of 100, 4 consumers with a prefetch of 1; no groups",
                        batched(Receiving.PREFETCH_ONE).withoutGroupIds()),
                steady(
                        "selectors",
                        "4 producers with transactions of 100, 50 consumers with a selector each; no groups",
                        batched(Receiving.SELECTORS).withConsumers(50).withoutGroupIds()),
                steady(
                        "many-queues",
                        "4 producers send transactions of 100 over 200 queues with a consumer each; no groups",
                        batched(Receiving.OWN_QUEUES).withConsumers(200).withoutGroupIds()),
                steady(
                        "virtual-topic",
                        "4 blocking producers, a virtual topic with 5 queues; no groups; a message counts once",
                        blocking(Receiving.VIRTUAL_TOPIC).withConsumers(5).withoutGroupIds()),
                steady(
                        "nonpersistent-queue",
                        "4 producers of non-persistent messages",
                        shape(4, Sending.NON_PERSISTENT, Receiving.AUTO_ACK)),
                steady(
                        "nonpersistent-topic",
                        "1 producer of non-persistent messages, 20 subscribers; no groups; a message counts once",
                        shape(1, Sending.NON_PERSISTENT, Receiving.SUBSCRIPTIONS)
                                .withConsumers(20)
                                .withoutGroupIds()),
                steady(
                        "new-connection",
                        "4 producers open a connection for each send",
                        shape(4, Sending.NEW_CONNECTION, Receiving.AUTO_ACK)),
                steady(
                        "tls",
                        "4 blocking producers; all connections use TLS",
                        blocking(Receiving.AUTO_ACK).withClient(ClientSettings.DEFAULT_OVER_TLS)),
                steady(
                        "stomp-blocking",
                        "4 STOMP producers wait for each receipt; JMS consumers",
                        shape(4, Sending.STOMP_BLOCKING, Receiving.AUTO_ACK)),
                steady(
                        "scheduled",
                        "4 blocking producers ask for a delay of 100 ms; no groups",
                        shape(4, Sending.SCHEDULED, Receiving.AUTO_ACK).withoutGroupIds()),
                steady(
                        "strict-few-groups",
                        "4 blocking producers, 4 groups; Waybill's queue is strict, and the peers have ordinary groups",
                        blocking(Receiving.AUTO_ACK).withGroups(4)),
                largeBodies("body-64k", 64 << 10),
                largeBodies("body-1m", 1 << 20),
                new ReceiveOneWorkload(
                        sized("receive-one"),
                        described(
                                "one thread opens a consumer on a backlog, takes one message and closes it; no groups"),
                        BrokerSetup.EVERYDAY,
                        shape(1, Sending.TRANSACTED, Receiving.NEW_CONSUMER)
                                .withConsumers(1)
                                .withoutGroupIds(),
                        TARGET),
                new SteadyWorkload(
                        sized("request-reply"),
                        described(
                                "4 producers wait on a temporary queue for the reply to each request; no groups; both count as one"),
                        BrokerSetup.TEMPORARY_QUEUES,
                        shape(4, Sending.REQUESTING, Receiving.REPLYING).withoutGroupIds(),
                        TARGET,
                        new NoTarget()),
                new BridgeWorkload(
                        sized("bridge-topic"),
                        described(
                                "4 blocking producers on one broker, 4 durable subscribers on a second; no groups; a message counts once"),
                        blocking(Receiving.DURABLE_SUBSCRIPTIONS).withoutGroupIds(),
                        TARGET));
    }

    /** Its name says its size, so it has that size whatever the others have. */
    private static BenchWorkload largeBodies(String name, int bytes) {
        EverydayWorkloads large = new EverydayWorkloads(bytes);
        return new SteadyWorkload(
                name,
                large.described("4 blocking producers"),
                BrokerSetup.EVERYDAY,
                large.blocking(Receiving.AUTO_ACK),
                TARGET,
                new NoTarget());
    }

    private BenchWorkload steady(String name, String use, TrafficShape shape) {
        return new SteadyWorkload(sized(name), described(use), BrokerSetup.EVERYDAY, shape, TARGET, new NoTarget());
    }

    private TrafficShape blocking(Receiving receiving) {
        return shape(4, Sending.BLOCKING, receiving);
    }

    /** For a use that is the consumers', so that the producers' wait for each sync does not set the rate. */
    private TrafficShape batched(Receiving receiving) {
        return shape(4, Sending.TRANSACTED, receiving);
    }

    private TrafficShape shape(int producers, Sending sending, Receiving receiving) {
        return TrafficShape.of(producers, sending, receiving)
                .withBodyBytes(bodyBytes)
                .withClient(ClientSettings.DEFAULT);
    }

    /** Another size has rows of its own, in the report and in the manual. */
    private String sized(String name) {
        return bodyBytes == USUAL_BODY_BYTES ? name : name + "@" + bodyBytes;
    }

    private String described(String use) {
        return use + "; a client without URL options, bodies of " + bodyBytes + " bytes";
    }
}
