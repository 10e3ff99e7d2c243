package io.waybill.transport;

import io.waybill.core.engine.api.SessionListener;

/** Passes on to a connection's socket what the engine asks of it. A protocol adds how it flushes and how it says goodbye. */
public abstract class SocketSessionListener implements SessionListener {

    private final EngineEndpoint<?> endpoint;

    protected SocketSessionListener(EngineEndpoint<?> endpoint) {
        this.endpoint = endpoint;
    }

    @Override
    public final void reading(boolean on) {
        endpoint.pauseReading(!on);
    }

    @Override
    public final int shrinkReceiveBuffer() {
        return endpoint.shrinkReceiveBuffer();
    }

    @Override
    public final void restoreReceiveBuffer() {
        endpoint.restoreReceiveBuffer();
    }

    @Override
    public void hurry() {
        endpoint.hurry();
    }
}
