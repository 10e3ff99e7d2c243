package io.waybill.bench.workload;

import io.waybill.bench.broker.BrokerInstallation;
import io.waybill.bench.broker.BrokerSetup;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.time.Duration;

/** Something to measure on each broker, once a round. */
public sealed interface BenchWorkload {
    String name();

    /** What the clients do, for the report. */
    String description();

    /** Runs on a warmed process, which it shares with the other workloads of the same setup. */
    non-sealed interface Warm extends BenchWorkload {
        BrokerSetup setup();

        Measurement run(BrokerInstallation broker, RunParameters method, Duration ramp, Duration measured)
                throws IOException, JMSException, InterruptedException;
    }

    /** Starts processes of its own, since it kills them, times their start or leaves them changed. */
    non-sealed interface Fresh extends BenchWorkload {
        Measurement run(Installer installer, RunParameters method)
                throws IOException, JMSException, InterruptedException;
    }

    /** Installs the broker whose turn it is. The caller launches it and closes it. */
    interface Installer {
        BrokerInstallation install(BrokerSetup setup) throws IOException, InterruptedException;
    }
}
