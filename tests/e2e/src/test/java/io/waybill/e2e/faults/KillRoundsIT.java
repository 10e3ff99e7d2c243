package io.waybill.e2e.faults;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.e2e.mqtt.MqttDevices;
import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.SmallDisk;
import io.waybill.support.load.LoadTarget;
import io.waybill.support.load.Pace;
import io.waybill.support.load.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Rounds of kill -9 under the mixed load, on one store. {@code -Dfaults.rounds} and {@code -Dfaults.seed} set them. The
 * disk is small, so that segments are too, and checkpoints and compaction come every second or so.
 */
@WaybillOnly("About Waybill's own store")
class KillRoundsIT extends EndToEnd {

    private static final int ROUNDS = Integer.getInteger("faults.rounds", 2);
    private static final long SEED = Long.getLong("faults.seed", 1);
    private static final int DISK_MEGABYTES = 64;
    private static final int MAX_SENDS_BEFORE_A_KILL = 600;
    private static final int MAX_SENDS_BEFORE_UPKEEP = 50_000;
    private static final Pace PACE = new Pace(60, 2, 200_000, 100, true, true);
    private static final String CHECKPOINT = "checkpoint.tmp";
    private static final String COMPACTION = "compaction.tmp";

    /** When a round's kill comes. They take turns. */
    private enum Moment {
        IN_A_COMPACTION,
        IN_A_CHECKPOINT,
        ANY,
        ANY_AND_AGAIN_IN_THE_RECOVERY
    }

    private final SplittableRandom random = new SplittableRandom(SEED);
    private final Map<String, Integer> kills = new TreeMap<>();
    private LoadTarget target;
    private Workload workload;
    private FolderWatch folder;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each step has a limit of its own.
    void nothingConfirmedIsLostNothingElseAppearsAndGroupsStayInOrder() throws Exception {
        Path data = closeAfterTest(SmallDisk.mount(DISK_MEGABYTES)).resolve("data");
        folder = closeAfterTest(new FolderWatch(Files.createDirectory(data)));
        ownBroker()
                .reservePort()
                .data(data)
                .config(Workload.ONE_PORT + Workload.DESTINATIONS + "trace: {max-size: 4mb}\n")
                .start();
        target = LoadTarget.of("broker", broker());
        workload = closeAfterTest(Workload.start("rounds", List.of(target), PACE, SEED));
        MqttDevices devices = closeAfterTest(new MqttDevices("devices", List.of(broker().openWirePort())));

        for (int round = 1; round <= ROUNDS; round++) {
            devices.awaitProgress();
            round(Moment.values()[(round - 1) % Moment.values().length]);
            report("Round " + round);
        }
        devices.finishAndCheck();
        workload.finishAndCheck();

        report("Drained");
        assertThat(folder.timesCreated(COMPACTION)).isPositive();
        assertThat(workload.history.counts())
                .extractingByKeys("confirmed acknowledgements", "sends rolled back", "redeliveries")
                .allMatch(count -> count != null && count > 0);
        assertThat(broker().log()).doesNotContain("ERROR");
    }

    private void round(Moment moment) throws Exception {
        workload.workFor(1 + random.nextInt(MAX_SENDS_BEFORE_A_KILL), () -> false);
        workload.expectFault("KILL " + moment, target);
        switch (moment) {
            case IN_A_COMPACTION -> killAt(COMPACTION);
            case IN_A_CHECKPOINT -> killAt(CHECKPOINT);
            case ANY, ANY_AND_AGAIN_IN_THE_RECOVERY -> broker().kill();
        }
        kills.merge("under load", 1, Integer::sum);
        for (String unfinished : new String[] {CHECKPOINT, COMPACTION}) {
            kills.merge(
                    "that left " + unfinished, Files.exists(broker().data().resolve(unfinished)) ? 1 : 0, Integer::sum);
        }
        if (moment == Moment.ANY_AND_AGAIN_IN_THE_RECOVERY) {
            killInTheRecovery();
        }
        broker().start();
        workload.awaitProgress();
    }

    private void killAt(String file) throws Exception {
        Future<?> killed = folder.at(file::equals, broker()::kill);
        workload.workFor(MAX_SENDS_BEFORE_UPKEEP, killed::isDone);
        assertThat(killed).as("the kill at " + file).isDone();
    }

    /** A start changes no file until it has read the store. Then it deletes what was unfinished, and mends the tail. */
    private void killInTheRecovery() throws Exception {
        Path leftOver = broker().data().resolve(CHECKPOINT);
        Files.write(leftOver, new byte[0]);
        broker().spawn();
        Future<?> killed = folder.at(name -> !Files.exists(leftOver), broker()::kill);
        await("the recovery").until(killed::isDone);
        kills.merge("in a start", 1, Integer::sum);
    }

    private void report(String when) {
        System.out.printf(
                "%s, seed %d: kills %s, %d checkpoints, %d compactions, %s%n",
                when,
                SEED,
                kills,
                folder.timesCreated(CHECKPOINT),
                folder.timesCreated(COMPACTION),
                workload.history.counts());
    }
}
