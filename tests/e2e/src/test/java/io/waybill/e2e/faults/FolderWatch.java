package io.waybill.e2e.faults;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;

import io.waybill.support.waiting.Background;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Sees the store's passing files come and go, which is how a test knows what the store is doing just then. */
final class FolderWatch implements AutoCloseable {

    private record Trigger(Predicate<String> name, Runnable action, CompletableFuture<Boolean> fired) {}

    private final WatchService service;
    private final Map<String, Integer> created = new ConcurrentHashMap<>();
    private volatile Trigger trigger;

    FolderWatch(Path folder) throws IOException {
        service = folder.getFileSystem().newWatchService();
        folder.register(service, ENTRY_CREATE, ENTRY_DELETE);
        Background.run(this::watch);
    }

    int timesCreated(String name) {
        return created.getOrDefault(name, 0);
    }

    /** Runs the action the moment that such a file is next made or deleted. */
    CompletableFuture<Boolean> at(Predicate<String> name, Runnable action) {
        Trigger next = new Trigger(name, action, new CompletableFuture<>());
        trigger = next;
        return next.fired;
    }

    @Override
    public void close() throws IOException {
        service.close();
    }

    private void watch() throws InterruptedException {
        WatchKey key;
        do {
            key = service.take();
            for (WatchEvent<?> event : key.pollEvents()) {
                String name = String.valueOf(event.context());
                Trigger armed = trigger;
                if (armed != null && !armed.fired.isDone() && armed.name.test(name)) {
                    armed.action.run();
                    armed.fired.complete(true);
                }
                created.merge(name, event.kind() == ENTRY_CREATE ? 1 : 0, Integer::sum);
            }
        } while (key.reset());
    }
}
