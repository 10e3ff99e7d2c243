package io.waybill.simulation.client;

/** Something that uses one broker's engine: a client, or that broker's bridges. */
public interface Participant {

    /** Call on the engine's thread. */
    void step();

    /** The broker's process has died. */
    void lostConnection();

    /** Whether it has nothing left to do or to wait for. */
    boolean isDone();
}
