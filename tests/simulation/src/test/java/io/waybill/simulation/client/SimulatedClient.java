package io.waybill.simulation.client;

import io.waybill.core.engine.ClientInfo;
import io.waybill.core.engine.Refusal;
import io.waybill.simulation.history.SimulationHistory;
import io.waybill.simulation.seed.SeededRandom;

/** A program with one connection, which stalls, loses the connection and makes it again. */
public abstract class SimulatedClient implements Participant {

    private static final int MAX_STALL_MS = 3000;

    final ClientContext world;
    final SeededRandom chance;
    final SimulationHistory history;
    final String name;

    /** Null while it is not connected. */
    SimulatedConnection socket;

    private final int oddsOfBreak;
    private final int oddsOfStall;
    private long stalledUntilMs;

    SimulatedClient(ClientContext world, String name) {
        this.world = world;
        this.chance = world.chance;
        this.history = world.history;
        this.name = name;
        this.oddsOfBreak = chance.among(SeededRandom.NEVER, 30, 300);
        this.oddsOfStall = chance.among(SeededRandom.NEVER, 100, 400);
    }

    /** Does one thing on a connection that the broker reads. */
    abstract void act();

    /** Forgets whatever lived only as long as the connection. */
    abstract void disconnected();

    @Override
    public final void step() {
        if (world.mishap(oddsOfStall)) {
            stalledUntilMs = world.clock.wallMs() + chance.below(MAX_STALL_MS);
        }
        if (world.clock.wallMs() < stalledUntilMs) {
            return;
        }
        if (socket == null) {
            connect();
        } else if (socket.isAtEnd() || world.mishap(oddsOfBreak)) {
            breakConnection();
        } else {
            boolean more = true;
            while (more && socket != null && !chance.oneIn(4)) {
                more = socket.read();
            }
            if (socket != null && socket.isHeard()) {
                act();
            }
        }
    }

    @Override
    public final void lostConnection() {
        if (socket != null) {
            disconnected();
            socket = null;
        }
    }

    /** Sometimes it is back before the broker has noticed. */
    final void breakConnection() {
        SimulatedConnection broken = socket;
        lostConnection();
        if (chance.oneIn(3)) {
            connect();
        }
        broken.client.disconnected();
    }

    final void closeConnection() {
        socket.client.close();
        breakConnection();
    }

    private void connect() {
        try {
            socket = new SimulatedConnection(world.broker.engine(), new ClientInfo(name, name, null, "tcp://" + name));
        } catch (Refusal refusal) {
            if (!world.broker.isStopping()) {
                throw new AssertionError(name + " could not connect", refusal);
            }
        }
    }

    /** A refusal that only the end of the connection can excuse. */
    final void expectEviction(Refusal refusal) {
        if (!socket.isEvicted()) {
            throw new AssertionError(name + " was refused", refusal);
        }
    }

    @Override
    public final String toString() {
        return name;
    }
}
