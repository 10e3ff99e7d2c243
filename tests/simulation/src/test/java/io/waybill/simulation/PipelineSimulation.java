package io.waybill.simulation;

import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.engine.EngineSettings;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.BrokerPolicy;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.policy.Policies;
import io.waybill.core.policy.RetryPolicy;
import io.waybill.core.policy.RoutePolicy;
import io.waybill.core.policy.Routing;
import io.waybill.core.record.Attempts;
import io.waybill.core.state.BrokerState;
import io.waybill.simulation.client.ClientContext;
import io.waybill.simulation.client.ColourSelectors;
import io.waybill.simulation.client.Ferry;
import io.waybill.simulation.client.PipelineOracle;
import io.waybill.simulation.client.SimulatedClient;
import io.waybill.simulation.client.SimulatedMediation;
import io.waybill.simulation.client.XaConsumer;
import io.waybill.simulation.client.XaProducer;
import io.waybill.simulation.disk.SimulatedDisk;
import io.waybill.simulation.process.PlantedBug;
import io.waybill.simulation.process.SimulatedClock;
import io.waybill.simulation.process.SimulatedMachine;
import io.waybill.simulation.seed.Coverage;
import io.waybill.simulation.seed.SeededRandom;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * One run of a line whose every step is meant to be atomic, so that what an XA producer commits reaches the XA workers
 * exactly once, and in each group's order.
 *
 * <pre>
 * virtual topic -+- mediation -- routing path --+
 *                +- loan and receipt -----------+-- workers on one wildcard
 * schedule -------------------------------------+
 * </pre>
 */
final class PipelineSimulation implements Policies {

    private static final int SEGMENTS_ON_DISK = 100_000;

    /** No number of crashes takes a message off the line. */
    private static final RetryPolicy PATIENT =
            new RetryPolicy(Attempts.MAX_COUNT, 0, 1, 0, RetryPolicy.Exhausted.DEAD_LETTER);

    final Coverage tally = new Coverage();

    private final SeededRandom chance;
    private final Ordering ordering;
    private final boolean prioritized;

    PipelineSimulation(long seed) {
        chance = new SeededRandom(seed);
        ordering = chance.oneIn(4) ? Ordering.STRICT : Ordering.STICKY;
        prioritized = chance.oneIn(2);
    }

    Map<PipelineOracle.Reached, Long> run(PlantedBug sabotage) throws IOException {
        SimulatedClock clock = new SimulatedClock();
        int segmentBytes = chance.among(4 << 10, 32 << 10);
        SimulatedDisk disk = new SimulatedDisk(chance, tally, (long) segmentBytes * SEGMENTS_ON_DISK, 512);
        BrokerLimits limits = new BrokerLimits(chance.among(0, 1 << 20), UNLIMITED);
        EngineSettings settings =
                new EngineSettings("simulated", "broker", this, limits, warning -> {}, new ColourSelectors());
        SimulatedMachine machine =
                new SimulatedMachine(chance, tally, clock, disk, segmentBytes, settings, sabotage, record -> {});
        ClientContext world = new ClientContext(machine, null, List.of(), 0);
        PipelineOracle books = new PipelineOracle(clock);
        List<SimulatedClient> all = new ArrayList<>(List.of(
                new XaProducer(world, "producer", books),
                new SimulatedMediation(world, "mediator"),
                new Ferry(world, "ferry", books)));
        for (int workers = chance.between(1, 3); workers > 0; workers--) {
            all.add(new XaConsumer(world, "worker" + workers, books));
        }
        ClientSet troupe = new ClientSet(chance, all, List.of());
        new PhaseRunner(machine, world, troupe, chance.among(5000, 15_000), books::started).run();

        BrokerState state = world.broker.state();
        books.checkAllArrived();
        assertThat(troupe.waiting()).as("applications that still wait").isEmpty();
        assertThat(state.totals().entries()).as("entries left").isZero();
        assertThat(state.keptBytes()).as("bytes left").isZero();
        assertThat(state.transactions().prepared()).isEmpty();
        assertThat(world.broker.engine().accounts()).isEmpty();
        return books.reached();
    }

    @Override
    public DestinationPolicy of(Destination destination) {
        boolean mediated = destination.equals(PipelineOracle.TO_MEDIATE);
        return new DestinationPolicy(
                LimitPolicy.DEFAULT,
                new DispatchPolicy(ordering, false, prioritized),
                new FailurePolicy(PATIENT, UNLIMITED, false, DeadLetterPolicy.DEFAULT),
                mediated
                        ? new RoutePolicy(SimulatedMediation.NAME, List.of(PipelineOracle.MEDIATED), null, 0)
                        : RoutePolicy.DEFAULT,
                null,
                UNLIMITED,
                UNLIMITED);
    }

    @Override
    public BrokerPolicy broker() {
        return new BrokerPolicy(
                Routing.DEFAULT, true, true, List.of(PipelineOracle.TO_MEDIATE, PipelineOracle.TO_LEND), null);
    }
}
