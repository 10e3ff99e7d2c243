package io.waybill.compatibility.cluster;

import io.waybill.compatibility.fixture.Cluster;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A cluster for one test, which needs settings or members of its own. */
final class OwnCluster implements AfterEachCallback {
    private Cluster cluster;

    Cluster of(String name, String yaml) {
        cluster = new Cluster(name, yaml);
        return cluster;
    }

    @Override
    public void afterEach(ExtensionContext test) throws Exception {
        try (Cluster closing = cluster) {
            closing.keepLogsIfFailed(test);
            closing.disconnectClients();
        }
    }
}
