package io.waybill.bridge.link;

import io.waybill.core.engine.api.Walk;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.openwire.transport.PeerTransport;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;

/** Hands on a link's frames in order. While one is being handled in steps, those behind it wait and no more are read. */
public final class IncomingFrames {

    private final PeerLink link;
    private final PeerTransport transport;
    private final ArrayDeque<PeerFrame> waiting = new ArrayDeque<>();
    private Consumer<PeerFrame> handler = frame -> {};
    private Runnable endOfRun = () -> {};
    private int holds;
    private boolean handling;
    private boolean pauseWanted;
    private boolean paused;

    IncomingFrames(PeerLink link, PeerTransport transport) {
        this.link = link;
        this.transport = transport;
    }

    public void handleWith(Consumer<PeerFrame> each, Runnable afterEachRun) {
        handler = each;
        endOfRun = afterEachRun;
    }

    public void received(List<PeerFrame> frames) {
        waiting.addAll(frames);
        handle();
    }

    /** No frame is handled until the result has been run. */
    public Runnable hold() {
        holds++;
        return () -> {
            if (--holds == 0 && !handling) {
                link.soon(this::handle);
            }
        };
    }

    /** Starts the walk, and handles no frame until it has ended. */
    public void holdDuring(Walk walk) {
        walk.then(hold()).start();
    }

    public void pauseReading(boolean pause) {
        pauseWanted = pause;
        regulate();
    }

    private void handle() {
        handling = true;
        while (holds == 0 && !waiting.isEmpty()) {
            PeerFrame frame = waiting.removeFirst();
            link.runWhileOpen(() -> handler.accept(frame));
        }
        handling = false;
        link.runWhileOpen(() -> {
            endOfRun.run();
            regulate();
        });
    }

    private void regulate() {
        boolean pause = pauseWanted || (holds > 0 && !waiting.isEmpty());
        if (pause != paused) {
            paused = pause;
            transport.pauseReading(pause);
        }
    }
}
