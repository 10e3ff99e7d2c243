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
import io.waybill.simulation.chance.Chance;
import io.waybill.simulation.chance.Tally;
import io.waybill.simulation.client.Application;
import io.waybill.simulation.client.Books;
import io.waybill.simulation.client.Colours;
import io.waybill.simulation.client.Ferry;
import io.waybill.simulation.client.Mediator;
import io.waybill.simulation.client.World;
import io.waybill.simulation.client.XaProducer;
import io.waybill.simulation.client.XaWorker;
import io.waybill.simulation.disk.SimulatedDisk;
import io.waybill.simulation.process.Machine;
import io.waybill.simulation.process.Sabotage;
import io.waybill.simulation.process.SimulatedClock;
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
final class Line implements Policies {

    private static final int SEGMENTS_ON_DISK = 100_000;

    /** No number of crashes takes a message off the line. */
    private static final RetryPolicy PATIENT =
            new RetryPolicy(Attempts.MAX_COUNT, 0, 1, 0, RetryPolicy.Exhausted.DEAD_LETTER);

    final Tally tally = new Tally();

    private final Chance chance;
    private final Ordering ordering;
    private final boolean prioritized;

    Line(long seed) {
        chance = new Chance(seed);
        ordering = chance.oneIn(4) ? Ordering.STRICT : Ordering.STICKY;
        prioritized = chance.oneIn(2);
    }

    Map<Books.Reached, Long> run(Sabotage sabotage) throws IOException {
        SimulatedClock clock = new SimulatedClock();
        int segmentBytes = chance.among(4 << 10, 32 << 10);
        SimulatedDisk disk = new SimulatedDisk(chance, tally, (long) segmentBytes * SEGMENTS_ON_DISK, 512);
        BrokerLimits limits = new BrokerLimits(chance.among(0, 1 << 20), UNLIMITED);
        EngineSettings settings = new EngineSettings("simulated", "broker", this, limits, warning -> {}, new Colours());
        Machine machine = new Machine(chance, tally, clock, disk, segmentBytes, settings, sabotage, record -> {});
        World world = new World(machine, null, List.of(), 0);
        Books books = new Books(clock);
        List<Application> all = new ArrayList<>(List.of(
                new XaProducer(world, "producer", books),
                new Mediator(world, "mediator"),
                new Ferry(world, "ferry", books)));
        for (int workers = chance.between(1, 3); workers > 0; workers--) {
            all.add(new XaWorker(world, "worker" + workers, books));
        }
        Troupe troupe = new Troupe(chance, all, List.of());
        new Weather(machine, world, troupe, chance.among(5000, 15_000), books::started).run();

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
        boolean mediated = destination.equals(Books.TO_MEDIATE);
        return new DestinationPolicy(
                LimitPolicy.DEFAULT,
                new DispatchPolicy(ordering, false, prioritized),
                new FailurePolicy(PATIENT, UNLIMITED, false, DeadLetterPolicy.DEFAULT),
                mediated ? new RoutePolicy(Mediator.NAME, List.of(Books.MEDIATED), null, 0) : RoutePolicy.DEFAULT,
                null,
                UNLIMITED,
                UNLIMITED);
    }

    @Override
    public BrokerPolicy broker() {
        return new BrokerPolicy(Routing.DEFAULT, true, true, List.of(Books.TO_MEDIATE, Books.TO_LEND), null);
    }
}
