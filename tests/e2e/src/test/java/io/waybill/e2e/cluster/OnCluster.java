package io.waybill.e2e.cluster;

import io.waybill.support.broker.ClusterFixture;
import io.waybill.support.broker.SharedCluster;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The base of the tests that take turns with the shared cluster. Each has a queue of its own. */
@ResourceLock(SharedCluster.LOCK)
abstract class OnCluster {
    private static final AtomicInteger TESTS = new AtomicInteger();

    final String queue = getClass().getSimpleName() + "." + TESTS.incrementAndGet();

    @RegisterExtension
    final SharedCluster shared = new SharedCluster();

    ClusterFixture cluster;

    @BeforeEach
    final void findCluster() {
        cluster = shared.get();
    }
}
