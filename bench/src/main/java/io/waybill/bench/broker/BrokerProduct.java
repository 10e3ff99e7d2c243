package io.waybill.bench.broker;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A broker product: how to configure it and start it. */
public interface BrokerProduct {
    String name();

    /** Drops the parts of a setup that make no difference to this broker. */
    BrokerSetup relevantPartOf(BrokerSetup setup);

    /**
     * Prepares an empty folder, and returns the command that serves at {@code ports} with its data in
     * {@code folder/data}. The command's own process must be the broker's.
     *
     * @param members the ports of each of the setup's nodes, this one among them
     */
    ProcessBuilder install(BrokerSetup setup, Path folder, NodePorts ports, List<NodePorts> members)
            throws IOException, InterruptedException;

    default boolean speaksOpenWire() {
        return true;
    }

    /** What its clients call a destination. */
    default String addressOf(String destination) {
        return destination;
    }

    /** The settings of a process that has started, for the report. */
    String describe(BrokerSetup setup, Path folder, Path log) throws IOException;
}
