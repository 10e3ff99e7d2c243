package io.waybill.server.broker;

import io.waybill.cluster.ClusterNode;
import io.waybill.http.call.ServedBroker;
import java.io.Closeable;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a broker runs: alone, or as a node of a cluster. */
interface BrokerMode extends Closeable {
    /** Where messaging clients connect. */
    List<URI> addresses();

    /** Null while clients are not accepted. */
    @Nullable
    ServedBroker served();

    /** Null for a single broker. */
    @Nullable
    ClusterNode node();

    /** The broker has started, so work that can wait may begin. {@code http} is null until that is served. */
    void started(@Nullable URI http);

    /** Nothing more is confirmed. Any thread may call. */
    void halt();
}
