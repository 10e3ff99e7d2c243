package io.waybill.e2e;

import io.waybill.support.broker.SharedCluster;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.ClassDescriptor;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.ClassOrdererContext;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The order in which classes start, so that no long one is left to run alone at the end. */
public final class StartOrder implements ClassOrderer {

    /**
     * Light packages come first, while Maven still tests the archive and the chart. Then come those whose classes take
     * turns, and then the long ones. All others have short classes, and fill the end.
     */
    private static final List<String> PACKAGES = List.of(
            "stomp",
            "amqp",
            "failover",
            "openwire",
            "retry",
            "cluster",
            "console",
            "examples",
            "faults",
            "store",
            "budgets",
            "flowcontrol",
            "migrate",
            "where");

    @Override
    public void orderClasses(ClassOrdererContext context) {
        context.getClassDescriptors()
                .sort(Comparator.<ClassDescriptor>comparingInt(StartOrder::rank)
                        .thenComparing(each -> each.getTestClass().getName()));
    }

    /** The turns at the shared cluster take longest of all. Its fault run ends them. */
    private static int rank(ClassDescriptor tests) {
        Class<?> type = tests.getTestClass();
        if (tests.findRepeatableAnnotations(ResourceLock.class).stream()
                .anyMatch(lock -> lock.value().equals(SharedCluster.LOCK))) {
            return type.getSimpleName().equals("ClusterFaultsIT") ? -1 : -2;
        }
        String name = type.getPackageName();
        int listed = PACKAGES.indexOf(name.substring(name.lastIndexOf('.') + 1));
        return listed < 0 ? PACKAGES.size() : listed;
    }
}
