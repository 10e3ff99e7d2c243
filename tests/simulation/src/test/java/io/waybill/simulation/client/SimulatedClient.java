package io.waybill.simulation.client;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.simulation.history.SimulationHistory;
import io.waybill.simulation.seed.SeededRandom;

/** A program with one connection, which stalls, loses the connection and makes it again. */
public abstract class SimulatedClient implements Participant {

    private static final int MAX_STALL_MS = 3000;

    final ClientContext context;
    final SeededRandom random;
    final SimulationHistory history;
    final String name;

    /** Null while it is not connected. */
    SimulatedConnection connection;

    private final int oddsOfBreak;
    private final int oddsOfStall;
    private long stalledUntilMs;

    SimulatedClient(ClientContext context, String name) {
        this.context = context;
        this.random = context.random;
        this.history = context.history;
        this.name = name;
        this.oddsOfBreak = random.among(SeededRandom.NEVER, 30, 300);
        this.oddsOfStall = random.among(SeededRandom.NEVER, 100, 400);
    }

    /** Does one thing on a connection that the broker reads. */
    abstract void act();

    /** Forgets whatever lived only as long as the connection. */
    abstract void disconnected();

    @Override
    public final void step() {
        if (context.mishap(oddsOfStall)) {
            stalledUntilMs = context.clock.wallMs() + random.below(MAX_STALL_MS);
        }
        if (context.clock.wallMs() < stalledUntilMs) {
            return;
        }
        if (connection == null) {
            connect();
        } else if (connection.isAtEnd() || context.mishap(oddsOfBreak)) {
            breakConnection();
        } else {
            boolean more = true;
            while (more && connection != null && !random.oneIn(4)) {
                more = connection.read();
            }
            if (connection != null && connection.isHeard()) {
                act();
            }
        }
    }

    @Override
    public final void lostConnection() {
        if (connection != null) {
            disconnected();
            connection = null;
        }
    }

    /** Sometimes it is back before the broker has noticed. */
    final void breakConnection() {
        SimulatedConnection broken = connection;
        lostConnection();
        if (random.oneIn(3)) {
            connect();
        }
        broken.client.disconnected();
    }

    final void closeConnection() {
        connection.client.close();
        breakConnection();
    }

    private void connect() {
        try {
            connection =
                    new SimulatedConnection(context.broker.engine(), new ClientInfo(name, name, null, "tcp://" + name));
        } catch (Refusal refusal) {
            if (!context.broker.isStopping()) {
                throw new AssertionError(name + " could not connect", refusal);
            }
        }
    }

    /** A refusal that only the end of the connection can excuse. */
    final void expectEviction(Refusal refusal) {
        if (!connection.isEvicted()) {
            throw new AssertionError(name + " was refused", refusal);
        }
    }

    @Override
    public final String toString() {
        return name;
    }
}
