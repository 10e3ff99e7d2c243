package io.waybill.bench.workload;

import io.waybill.bench.check.DeliveryFaults;
import io.waybill.bench.report.Metric;
import io.waybill.bench.report.Metric.Bound;
import io.waybill.bench.report.Metric.Detail;
import io.waybill.bench.report.Metric.Unit;
import io.waybill.bench.workload.BenchWorkload.Installer;
import io.waybill.bench.workload.Measurement.Reading;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Whether coming back from kill -9 takes longer with a deep queue than with an empty one. */
record DeepRecoveryWorkload(String name, String description, Recovery recovery) implements BenchWorkload.Fresh {
    private static final int GROWTH = 10;

    /** Queues the messages and kills a process. Its headline is the seconds until they flow again. */
    interface Recovery {
        Measurement run(Installer installer, RunParameters method, long messages)
                throws IOException, JMSException, InterruptedException;
    }

    static final DeepRecoveryWorkload RESTART = new DeepRecoveryWorkload(
            "deep-restart",
            "the restart of `backlog`, with one message waiting, with the backlog, and with ten times as many",
            (installer, method, messages) -> {
                BacklogCycle cycle = BacklogCycle.measure(installer, method, BacklogCycle.SHAPE, messages);
                return new Measurement(
                        List.of(new Reading(BacklogWorkload.RESTART, cycle.restartSeconds())), cycle.faults());
            });

    static final DeepRecoveryWorkload FAILOVER = new DeepRecoveryWorkload(
            "deep-failover",
            "`failover` with one message waiting, with the backlog, and with ten times as many",
            FailoverWorkload::measure);

    @Override
    public Measurement run(Installer installer, RunParameters method)
            throws IOException, JMSException, InterruptedException {
        Measurement empty = recovery.run(installer, method, 1);
        List<Reading> readings = new ArrayList<>(seconds(empty, "empty"));
        DeliveryFaults faults = empty.faults();
        for (long messages : List.of(method.backlogMessages(), GROWTH * method.backlogMessages())) {
            Measurement deep = recovery.run(installer, method, messages);
            String size = Unit.COUNT.format((double) messages) + " waiting";
            Metric ratio = new Metric(size + ", against empty", Unit.TIMES, new Bound(2));
            readings.add(new Reading(ratio, deep.headline() / empty.headline()));
            readings.addAll(seconds(deep, size));
            faults = faults.plus(deep.faults());
        }
        return new Measurement(readings, faults);
    }

    private static List<Reading> seconds(Measurement run, String size) {
        return run.readings().stream()
                .filter(reading -> reading.metric().unit() == Unit.SECONDS)
                .map(reading -> new Reading(
                        new Metric(reading.metric().name() + ", " + size, Unit.SECONDS, new Detail()), reading.value()))
                .toList();
    }
}
