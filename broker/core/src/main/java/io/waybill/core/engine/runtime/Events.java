package io.waybill.core.engine.runtime;

import io.waybill.core.engine.api.BrokerEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Keeps events from their listeners until the decision that caused them is complete. */
public final class Events {

    private final List<EngineListener> listeners = new ArrayList<>();
    private final ArrayDeque<Consumer<EngineListener>> pending = new ArrayDeque<>();
    private boolean draining;

    /** Listeners are called in the order in which they were added. */
    public void add(EngineListener listener) {
        listeners.add(listener);
    }

    public void publish(BrokerEvent event) {
        publish(listener -> listener.happened(event));
    }

    public void publish(Consumer<EngineListener> call) {
        pending.addLast(call);
    }

    /** For the last step of a decision. */
    public void publishAndDrain(BrokerEvent event) {
        publish(event);
        drain();
    }

    /** Listeners may write records, so call it only where no backlog is in the middle of a change. */
    public void drain() {
        if (draining || pending.isEmpty()) {
            return;
        }
        draining = true;
        while (!pending.isEmpty()) {
            listeners.forEach(pending.removeFirst());
        }
        draining = false;
    }

    /** Makes that call on each listener now, after the events that wait. */
    public void callAll(Consumer<EngineListener> call) {
        drain();
        listeners.forEach(call);
        drain();
    }

    public long msUntilWork() {
        long ms = pending.isEmpty() ? Long.MAX_VALUE : 0;
        for (int i = 0; i < listeners.size(); i++) {
            ms = Math.min(ms, listeners.get(i).msUntilWork());
        }
        return ms;
    }
}
