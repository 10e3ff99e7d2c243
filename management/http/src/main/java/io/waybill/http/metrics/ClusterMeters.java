package io.waybill.http.metrics;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.waybill.cluster.ClusterStatus;
import io.waybill.cluster.ClusterStatus.Role;

/** The cluster as one node sees it, in Prometheus's text. */
public final class ClusterMeters {
    private ClusterMeters() {}

    public static String text(ClusterStatus status) {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        Gauge.builder("waybill.cluster.leader", () -> status.node().equals(status.leader()) ? 1 : 0)
                .description("1 on the node that serves clients")
                .register(registry);
        Gauge.builder("waybill.cluster.term", status::term)
                .description("It rises with each election")
                .register(registry);
        Gauge.builder("waybill.cluster.awaits.secret", () -> status.awaitsSecret() ? 1 : 0)
                .description("1 while the cluster's port takes calls without the secret, since a member lacks it")
                .register(registry);
        for (ClusterStatus.Member member : status.members()) {
            boolean votes = member.role() != Role.JOINING && member.role() != Role.UNREACHABLE;
            Gauge.builder("waybill.cluster.member.up", () -> votes ? 1 : 0)
                    .description("1 for a member that answers and has a vote")
                    .tag("node", member.node())
                    .register(registry);
            Long lag = member.lag();
            if (lag != null) {
                Gauge.builder("waybill.cluster.member.lag", () -> lag)
                        .description("Entries of the leader's log that a member has yet to store")
                        .tag("node", member.node())
                        .register(registry);
            }
        }
        return registry.scrape();
    }
}
