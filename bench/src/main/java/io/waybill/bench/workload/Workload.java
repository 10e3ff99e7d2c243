package io.waybill.bench.workload;

import io.waybill.bench.broker.Instance;
import io.waybill.bench.broker.Setup;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.time.Duration;

/** Something to measure on each broker, once a round. */
public sealed interface Workload {
    String name();

    /** What the clients do, for the report. */
    String description();

    /** Runs on a warmed process, which it shares with the other workloads of the same setup. */
    non-sealed interface Warm extends Workload {
        Setup setup();

        Outcome run(Instance broker, Method method, Duration ramp, Duration measured)
                throws IOException, JMSException, InterruptedException;
    }

    /** Starts processes of its own, since it kills them, times their start or leaves them changed. */
    non-sealed interface Fresh extends Workload {
        Outcome run(Installer installer, Method method) throws IOException, JMSException, InterruptedException;
    }

    /** Installs the broker whose turn it is. The caller launches it and closes it. */
    interface Installer {
        Instance install(Setup setup) throws IOException, InterruptedException;
    }
}
