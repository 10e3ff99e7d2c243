package io.waybill.server.broker;

import io.waybill.config.BrokerConfig;
import io.waybill.core.port.CommitLog;
import io.waybill.store.LocalStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.Consumer;

/** A recovered store and its trace, with the threads that work on them. Closing it ends every connection too. */
final class StorageRuntime implements Closeable {
    final SocketRuntime sockets = new SocketRuntime(this::whenLogged);
    final EngineThread engineThread;
    final StoreRuntime storage;
    final TraceRuntime tracing;

    StorageRuntime(BrokerConfig config, Volume.Source volume, Consumer<Throwable> failed) throws IOException {
        engineThread = new EngineThread(sockets.engineLoop(), failed);
        try {
            storage = StoreRuntime.open(config.dataDirectory(), volume, engineThread, cause -> {
                engineThread.halt();
                failed.accept(cause);
            });
        } catch (IOException | RuntimeException e) {
            sockets.close();
            throw e;
        }
        tracing = new TraceRuntime(config, storage, engineThread);
        engineThread.execute(this::tick);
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
        storage.close();
    }

    private void whenLogged(Runnable task) {
        engineThread.whenLogged(task);
    }

    private void tick() {
        storage.store.tick();
        engineThread.after(LocalStore.TICK_MS, this::tick);
    }
}
