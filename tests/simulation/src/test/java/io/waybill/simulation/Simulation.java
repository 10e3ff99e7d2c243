package io.waybill.simulation;

import io.waybill.core.engine.EngineSettings;
import io.waybill.core.engine.api.AdvisoryFormat;
import io.waybill.core.policy.Budgets;
import io.waybill.simulation.client.ClientContext;
import io.waybill.simulation.client.ColourSelectors;
import io.waybill.simulation.disk.SimulatedDisk;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.history.SimulationHistory;
import io.waybill.simulation.invariant.ABrowseShowsWhatWaits;
import io.waybill.simulation.invariant.ARedriveKeepsTheFirstOrder;
import io.waybill.simulation.invariant.ARepeatIsMarked;
import io.waybill.simulation.invariant.AResendIsStoredOnce;
import io.waybill.simulation.invariant.AnExclusiveConsumerIsAlone;
import io.waybill.simulation.invariant.AtMostOnceNeverRepeats;
import io.waybill.simulation.invariant.EachGroupHasOneHolder;
import io.waybill.simulation.invariant.EachGroupIsInOrder;
import io.waybill.simulation.invariant.EveryStepIsBounded;
import io.waybill.simulation.invariant.EverythingDrains;
import io.waybill.simulation.invariant.EverythingIsAccountedFor;
import io.waybill.simulation.invariant.InvariantViolation;
import io.waybill.simulation.invariant.NoTimeoutIsEarly;
import io.waybill.simulation.invariant.NothingConfirmedIsLost;
import io.waybill.simulation.invariant.NothingSettledReturns;
import io.waybill.simulation.invariant.OnlyDamageIsQuarantined;
import io.waybill.simulation.invariant.OnlyRetainedMessagesAreReplayed;
import io.waybill.simulation.invariant.OnlyWhatWasSentAppears;
import io.waybill.simulation.invariant.RetriesKeepToTheirPolicy;
import io.waybill.simulation.invariant.StrictGroupsGoOneByOne;
import io.waybill.simulation.invariant.TemporariesEndWithTheirOwner;
import io.waybill.simulation.invariant.TheStoreShrinks;
import io.waybill.simulation.invariant.TransactionsAreAtomic;
import io.waybill.simulation.process.PlantedBug;
import io.waybill.simulation.process.SimulatedClock;
import io.waybill.simulation.process.SimulatedMachine;
import io.waybill.simulation.seed.Coverage;
import io.waybill.simulation.seed.CoverageEvent;
import io.waybill.simulation.seed.SeededRandom;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/** One run of queues and topics with all their policies, and the verdict on it. */
final class Simulation {

    private final Coverage coverage = new Coverage();

    private final Scenario scenario;
    private final Budgets budgets;
    private final SimulatedDisk disk;

    private final SimulationHistory history;
    private final ClientContext context;
    private final ClientSet clients;
    private final PhaseRunner phases;

    Simulation(long seed, PlantedBug bug) {
        SeededRandom random = new SeededRandom(seed);
        SimulatedClock clock = new SimulatedClock();
        scenario = new Scenario(random);
        disk = new SimulatedDisk(random, coverage, scenario.diskBytes, random.among(64, 512));
        budgets = Scenario.budgets(random);
        EngineSettings settings = new EngineSettings(
                "simulated",
                "broker",
                destination -> bug.policy(scenario.of(destination)),
                scenario.limits,
                this::warned,
                new ColourSelectors(),
                AdvisoryFormat.NONE,
                bug.budgets(budgets));
        history = new SimulationHistory(clock, scenario);
        SimulatedMachine machine =
                new SimulatedMachine(random, coverage, clock, disk, scenario.segmentBytes, settings, bug, history);
        context = new ClientContext(machine, history, scenario.destinations, scenario.maxBodyBytes);
        clients = new ClientMix(scenario, random, context, history, disk).clients;
        phases = new PhaseRunner(
                random, clock, List.of(new SimulatedNode(machine, context, clients, history::started)), scenario.moves);
    }

    Coverage run() throws IOException {
        return run(invariant -> true);
    }

    /** Throws the first {@link InvariantViolation} of the chosen invariants, or whatever the broker should not have thrown. */
    Coverage run(Predicate<HistoryObserver> chosen) throws IOException {
        invariants().stream().filter(chosen).forEach(history::observe);
        phases.run();
        history.finished(context.broker.state());
        return coverage;
    }

    private List<HistoryObserver> invariants() {
        return List.of(
                new EverythingDrains(clients::waiting),
                new NothingConfirmedIsLost(history),
                new NothingSettledReturns(history),
                new OnlyWhatWasSentAppears(history),
                new AResendIsStoredOnce(),
                new EachGroupHasOneHolder(),
                new EachGroupIsInOrder(history),
                new AnExclusiveConsumerIsAlone(),
                new ARepeatIsMarked(),
                new StrictGroupsGoOneByOne(),
                new RetriesKeepToTheirPolicy(history),
                new AtMostOnceNeverRepeats(),
                new NoTimeoutIsEarly(),
                new ARedriveKeepsTheFirstOrder(history),
                new ABrowseShowsWhatWaits(history),
                new TemporariesEndWithTheirOwner(history),
                new OnlyRetainedMessagesAreReplayed(history),
                new TransactionsAreAtomic(history),
                new EverythingIsAccountedFor(history),
                new OnlyDamageIsQuarantined(),
                new EveryStepIsBounded(budgets.workPerSlice()),
                new TheStoreShrinks(disk, scenario.segmentBytes));
    }

    private void warned(String warning) {
        if (warning.contains("is blocked because")) {
            coverage.count(CoverageEvent.SEND_BLOCKED);
        } else if (warning.contains("is quarantined. ")) {
            coverage.count(CoverageEvent.QUARANTINED);
        }
    }
}
