package io.waybill.e2e.cluster;

import io.waybill.support.broker.ClusterFixture;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A cluster for one test, which needs settings or members of its own. */
final class OwnCluster implements AfterEachCallback {

    /** Classes that start clusters take turns, because several at once starve each other of CPU. */
    static final String LOCK = "own cluster";

    private ClusterFixture cluster;

    ClusterFixture of(String name, String yaml) {
        cluster = new ClusterFixture(name, yaml);
        return cluster;
    }

    @Override
    public void afterEach(ExtensionContext test) throws Exception {
        try (ClusterFixture closing = cluster) {
            closing.keepLogsIfFailed(test);
            closing.disconnectClients();
        }
    }
}
