package io.waybill.server.broker;

import io.waybill.config.BrokerConfig;
import io.waybill.core.port.CommitLog;
import io.waybill.core.state.BrokerState;
import io.waybill.store.LocalStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.Consumer;

/** A recovered store and its trace, with the threads that work on them. Closing it ends every connection too. */
final class StorageRuntime implements Closeable {
    final SocketRuntime sockets = new SocketRuntime(this::whenLogged);
    final EngineThread engineThread;
    private final StoreRuntime storeRuntime;
    final TraceRuntime tracing;

    StorageRuntime(BrokerConfig config, Volume.Source volume, Consumer<Throwable> failed) throws IOException {
        engineThread = new EngineThread(sockets.engineLoop(), failed);
        try {
            storeRuntime = StoreRuntime.open(config.dataDirectory(), volume, engineThread, cause -> {
                engineThread.halt();
                failed.accept(cause);
            });
        } catch (IOException | RuntimeException e) {
            sockets.close();
            throw e;
        }
        tracing = new TraceRuntime(config, storeRuntime, engineThread);
        engineThread.execute(this::tick);
    }

    LocalStore store() {
        return storeRuntime.store;
    }

    Volume volume() {
        return storeRuntime.volume;
    }

    BrokerState state() {
        return storeRuntime.state;
    }

    /** The store's own log, which the trace watches. */
    CommitLog log() {
        return tracing.log();
    }

    @Override
    public void close() throws IOException {
        engineThread.halt();
        sockets.close();
        tracing.close();
        storeRuntime.close();
    }

    private void whenLogged(Runnable task) {
        engineThread.whenLogged(task);
    }

    private void tick() {
        storeRuntime.store.tick();
        engineThread.after(LocalStore.TICK_MS, this::tick);
    }
}
