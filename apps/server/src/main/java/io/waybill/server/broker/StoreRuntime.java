package io.waybill.server.broker;

import io.waybill.core.state.BrokerState;
import io.waybill.store.LocalStore;
import io.waybill.store.StoreEnvironment;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A volume in use: its store with the store's threads, and the state recovered from it. */
final class StoreRuntime implements Closeable {

    private static final long STOP_TIMEOUT_SECONDS = 60;

    final Volume volume;
    final BrokerState state;
    final LocalStore store;

    private final Consumer<Throwable> failed;
    private final List<ExecutorService> threads = new ArrayList<>();

    private StoreRuntime(Volume volume, Executor engineThread, Consumer<Throwable> failed) throws IOException {
        this.failed = failed;
        this.volume = volume;
        this.state = new BrokerState(volume::scratch);
        StoreEnvironment around = new StoreEnvironment(
                engineThread,
                thread("waybill-log"),
                thread("waybill-reader"),
                thread("waybill-upkeep"),
                System::nanoTime,
                new SecureRandom()::nextInt);
        try {
            this.store = LocalStore.open(volume.store(), around, LocalStore.segmentBytesFor(volume.store()), state);
        } catch (IOException e) {
            volume.close();
            throw e;
        }
    }

    /** Fails with one line that names the cause. {@code failed} hears of failures on the store's threads later. */
    static StoreRuntime open(Path folder, Volume.Source volume, Executor engineThread, Consumer<Throwable> failed)
            throws IOException {
        try {
            return new StoreRuntime(volume.open(), engineThread, failed);
        } catch (FileSystemException e) {
            throw unusable(folder, e);
        }
    }

    static Volume openVolume(Path folder, Volume.Source volume) throws IOException {
        try {
            return volume.open();
        } catch (FileSystemException e) {
            throw unusable(folder, e);
        }
    }

    /** Call once the engine has stopped. */
    @Override
    public void close() throws IOException {
        threads.forEach(ExecutorService::shutdown);
        try (volume) {
            for (ExecutorService thread : threads) {
                if (!thread.awaitTermination(STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                    throw new IOException("the disk did not answer within " + STOP_TIMEOUT_SECONDS + " seconds");
                }
            }
            store.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while the store was closing", e);
        }
    }

    private Executor thread(String name) {
        ExecutorService thread = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                work -> {
                    Thread made = new Thread(work, name);
                    made.setDaemon(true);
                    made.setUncaughtExceptionHandler((unused, failure) -> failed.accept(failure));
                    return made;
                },
                new ThreadPoolExecutor.DiscardPolicy());
        threads.add(thread);
        return thread;
    }

    private static IOException unusable(Path folder, FileSystemException e) {
        return new IOException("cannot use the data folder " + folder + ": " + e.getFile() + ": " + cause(e), e);
    }

    private static String cause(FileSystemException e) {
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (e instanceof FileAlreadyExistsException) {
            return "it is a file, not a folder";
        }
        return e.getReason() != null ? e.getReason() : "no such file or folder";
    }
}
