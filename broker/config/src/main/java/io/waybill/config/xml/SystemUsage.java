package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.tree.Mapping;

/** Turns {@code <systemUsage>} into the broker's limits. */
final class SystemUsage {

    /** ActiveMQ's share also holds persistent messages and indexes, so a large one says nothing about ours. */
    private static final int MAX_PERCENT_OF_HEAP = 50;

    private SystemUsage() {}

    /** Returns whether a send fails, rather than waits, at a limit. */
    static boolean translate(Element broker, Mapping yaml) throws ConfigException {
        boolean failsWhenFull = false;
        for (Element usage : broker.at("systemUsage/systemUsage")) {
            for (Element memory : usage.at("memoryUsage/memoryUsage")) {
                memory.size("limit").ifPresent(size -> limits(yaml, usage).put("memory", size));
                memory.applied("limit", "limits.memory");
                int percent = memory.number("percentOfJvmHeap", 0, 0);
                if (percent > 0 && percent <= MAX_PERCENT_OF_HEAP) {
                    limits(yaml, usage).put("memory", percent + "%");
                    memory.applied("percentOfJvmHeap", "limits.memory");
                } else {
                    memory.notNeeded(
                            "percentOfJvmHeap", "messages take a quarter of the heap, and the rest wait on disk");
                }
            }
            for (Element store : usage.at("storeUsage/storeUsage")) {
                store.size("limit").ifPresent(size -> limits(yaml, usage).put("disk", size));
                store.applied("limit", "limits.disk");
            }
            for (Element other : usage.children()) {
                if (other.name().equals("tempUsage") || other.name().equals("jobSchedulerUsage")) {
                    other.notNeeded("all messages on disk share limits.disk");
                }
            }
            failsWhenFull |= failsWhenFull(usage);
        }
        return failsWhenFull;
    }

    /** A policy entry has the same two attributes. */
    static boolean failsWhenFull(Element element) throws ConfigException {
        boolean atOnce = element.isTrue("sendFailIfNoSpace", false);
        element.applied("sendFailIfNoSpace", "overflow");
        boolean later = element.millis("sendFailIfNoSpaceAfterTimeout").isPresent();
        if (later && !atOnce) {
            element.unsupported("sendFailIfNoSpaceAfterTimeout", "a send to a full destination fails at once");
        }
        return atOnce || later;
    }

    private static Mapping limits(Mapping yaml, Element usage) {
        return yaml.mapping("limits", usage.place());
    }
}
