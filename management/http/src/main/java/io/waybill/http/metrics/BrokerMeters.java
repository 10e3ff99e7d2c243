package io.waybill.http.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.waybill.bridge.BridgeStatus;
import io.waybill.core.message.Destination;
import io.waybill.core.state.Ledger;
import io.waybill.core.status.BacklogStatus;
import io.waybill.core.status.LedgerStatus;
import io.waybill.core.status.Stall;
import io.waybill.core.status.TopicStatus;
import io.waybill.http.call.BrokerSnapshot;
import io.waybill.http.call.JsonFields;
import io.waybill.http.flow.FlowStatus;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One snapshot as meters. They last for one scrape, so a destination's series end when it does. */
final class BrokerMeters {

    /** So many queues, topics and durable subscriptions each get series of their own: those that hold the most. */
    private static final int MAX_OF_A_KIND = 500;

    /** Without the line feed, which the format escapes, and with the backslash of a name that looks like an escape. */
    private static final Pattern UNPRINTABLE =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}&&[^\\n]]|\\\\(?=u\\p{XDigit}{4})");

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final BrokerSnapshot snapshot;
    private final Map<Destination, Set<String>> stallReasons;
    private long omitted;

    private BrokerMeters(BrokerSnapshot snapshot) {
        this.snapshot = snapshot;
        this.stallReasons = snapshot.stalls().stream()
                .filter(stall -> stall.destination() != null)
                .collect(Collectors.groupingBy(
                        Stall::destination, Collectors.mapping(Stall::reason, Collectors.toSet())));
    }

    static String text(BrokerSnapshot snapshot, List<BridgeStatus> bridges, List<FlowStatus> flows) {
        BrokerMeters meters = new BrokerMeters(snapshot);
        meters.destinations();
        meters.broker();
        meters.bridges(bridges);
        flows.forEach(meters::flow);
        meters.gauge(
                "stalled.flows",
                "Flows that need an operator",
                Tags.empty(),
                flows.stream().filter(flow -> flow.stall() != null).count());
        return meters.registry.scrape();
    }

    private void broker() {
        Tags none = Tags.empty();
        long blocked = snapshot.connections().stream()
                .filter(connection -> connection.blockedBy() != null)
                .count();
        gauge("connections", "Open connections", none, snapshot.connections().size());
        gauge("consumers", "Consumers of all destinations", none, snapshot.consumers());
        gauge("depth", "Messages in all queues and subscriptions", none, snapshot.depth());
        gauge(
                "memory.bytes",
                "What counts against limits.memory",
                none,
                snapshot.totals().memoryBytes());
        gauge(
                "disk.bytes",
                "What counts against limits.disk",
                none,
                snapshot.totals().diskBytes());
        gauge("blocked.producers", "Connections whose sends wait for room", none, blocked);
        gauge("omitted.destinations", "Destinations and subscriptions without series of their own", none, omitted);
        for (Stall.Kind kind : Stall.Kind.values()) {
            long count = snapshot.stalls().stream()
                    .filter(stall -> stall.kind() == kind)
                    .count();
            gauge("stalls", "Stalls that last now", Tags.of("kind", JsonFields.word(kind)), count);
        }
    }

    /** Until a bridge has been up, its address stands for its peer. */
    private void bridges(List<BridgeStatus> bridges) {
        for (BridgeStatus bridge : bridges) {
            Tags tags = Tags.of("bridge", label(bridge.name()))
                    .and("peer", label(Objects.requireNonNullElse(bridge.peerName(), bridge.address())))
                    .and("direction", JsonFields.word(bridge.direction()));
            gauge("bridge.up", "1 while its link is up", tags, bridge.up() ? 1 : 0);
            gauge("bridge.backlog", "Messages in the queues and subscriptions that it serves", tags, bridge.backlog());
            counter("bridge.sent", "Messages that the peer has confirmed", tags, bridge.sent());
            counter("bridge.received", "Messages from the peer", tags, bridge.received());
            counter(
                    "bridge.duplicates",
                    "Messages from the peer that were recognised and left out",
                    tags,
                    bridge.duplicates());
        }
    }

    private void flow(FlowStatus flow) {
        Tags tags = Tags.of("flow", flow.id());
        gauge("flow.running", "1 while it runs", tags, flow.state() == FlowStatus.State.RUNNING ? 1 : 0);
        gauge(
                "flow.stalled",
                "1 while it keeps failing, or a file that it rejected waits",
                tags,
                flow.stall() == null ? 0 : 1);
        gauge("flow.in.flight", "Messages, requests or files that it works on", tags, flow.inFlight());
        counter("flow.completed", "Messages, requests or files that it has finished", tags, flow.completed());
        counter("flow.failed", "Attempts that have failed", tags, flow.failed());
    }

    private void destinations() {
        for (BacklogStatus queue : fullest(snapshot.queues(), BacklogStatus::depth)) {
            Tags tags = Tags.of("queue", label(queue.destination().name()));
            backlog("queue", tags, queue);
            switches("queue", tags, queue.destination(), queue.sendPaused(), queue.receivePaused());
        }
        for (BacklogStatus subscription : fullest(snapshot.subscriptions(), BacklogStatus::depth)) {
            Tags tags = Tags.of("topic", label(subscription.destination().name()))
                    .and("client_id", label(subscription.clientId()))
                    .and("subscription", label(subscription.subscription()));
            backlog("subscription", tags, subscription);
        }
        for (TopicStatus topic :
                fullest(snapshot.topics(), each -> each.ledger().held())) {
            Tags tags = Tags.of("topic", label(topic.destination().name()));
            gauge("topic.consumers", "Consumers", tags, topic.consumers());
            switches("topic", tags, topic.destination(), topic.sendPaused(), topic.receivePaused());
            ledger("topic", tags, topic.ledger());
        }
    }

    private void backlog(String kind, Tags tags, BacklogStatus backlog) {
        long oldestMs = backlog.oldestStoredAtMs();
        double ageSeconds = oldestMs == 0 ? 0 : Math.max(0, snapshot.timeMs() - oldestMs) / 1000.0;
        gauge(kind + ".depth", "Messages held, those in flight included", tags, backlog.depth());
        gauge(kind + ".in.flight", "Messages that consumers hold", tags, backlog.inFlight());
        gauge(kind + ".retrying", "Messages that wait for their next attempt", tags, backlog.retrying());
        gauge(kind + ".oldest.age.seconds", "Age of the oldest message", tags, ageSeconds);
        gauge(kind + ".ready.groups", "Groups with a message that could go out", tags, backlog.readyGroups());
        gauge(kind + ".parked.groups", "Groups that wait for an operator", tags, backlog.parkedGroups());
        gauge(kind + ".quarantined", "Messages that cannot be read from the disk", tags, backlog.quarantined());
        gauge(kind + ".consumers", "Consumers", tags, backlog.consumers());
        gauge(kind + ".memory.bytes", "Size of its messages in memory", tags, backlog.memoryBytes());
        gauge(kind + ".disk.bytes", "Size of its messages on disk", tags, backlog.diskBytes());
        ledger(kind, tags, backlog.ledger());
    }

    private void switches(String kind, Tags tags, Destination destination, boolean sendPaused, boolean receivePaused) {
        Set<String> reasons = stallReasons.getOrDefault(destination, Set.of());
        gauge(kind + ".stalled", "1 while it has a stall", tags, reasons.isEmpty() ? 0 : 1);
        // A label on the series above would end that series with each change of the reason.
        for (String reason : reasons) {
            gauge(kind + ".stall.reason", "1 for each reason of its stalls", tags.and("reason", label(reason)), 1);
        }
        gauge(kind + ".paused", "1 while that side is paused", tags.and("side", "send"), sendPaused ? 1 : 0);
        gauge(kind + ".paused", "1 while that side is paused", tags.and("side", "receive"), receivePaused ? 1 : 0);
    }

    private void ledger(String kind, Tags tags, LedgerStatus ledger) {
        counter(kind + ".arrived", "Messages that came in", tags, ledger.arrived());
        for (Ledger.Line line : ledger.left()) {
            Tags why = tags.and("reason", line.reason().toString())
                    .and("dead_lettered", String.valueOf(line.deadLettered()));
            counter(kind + ".left", "Messages that left, by reason", why, line.count());
        }
    }

    /** Prometheus's text lets control characters through to a terminal. Two names must not become one, so none is cut. */
    private static String label(@Nullable String name) {
        return UNPRINTABLE
                .matcher(String.valueOf(name))
                .replaceAll(found -> Matcher.quoteReplacement(
                        "\\u%04x".formatted((int) found.group().charAt(0))));
    }

    private <T> List<T> fullest(List<T> all, ToLongFunction<T> held) {
        List<T> sorted =
                all.stream().sorted(Comparator.comparingLong(held).reversed()).toList();
        int kept = Math.min(MAX_OF_A_KIND, sorted.size());
        omitted += sorted.size() - kept;
        return sorted.subList(0, kept);
    }

    private void gauge(String name, String help, Tags tags, Number value) {
        Gauge.builder("waybill." + name, () -> value)
                .description(help)
                .tags(tags)
                .register(registry);
    }

    private void counter(String name, String help, Tags tags, long count) {
        Counter.builder("waybill." + name)
                .description(help)
                .tags(tags)
                .register(registry)
                .increment((double) count);
    }
}
