package io.waybill.monitoring;

import io.waybill.core.engine.admin.Inspector;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights;
import io.waybill.core.status.BrokerFigures;
import io.waybill.core.status.DestinationFigures;
import io.waybill.core.status.SubscriberFigures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The figures that one asker may see. Each call waits for the engine, so never make one on an event loop. Destinations
 * are read a few at a time, with the engine's other work in between, so a long list is not of one single moment.
 */
public final class StatusReader {

    private static final long MAX_WAIT_SECONDS = 30;

    final MonitoredBroker broker;
    private final @Nullable String user;
    private final Rights rights;

    StatusReader(MonitoredBroker broker, @Nullable String user, Rights rights) {
        this.broker = broker;
        this.user = user;
        this.rights = rights;
    }

    /** Those that the asker may not read too: the calls that take this list leave them out. */
    List<Destination> destinations(Predicate<Destination> wanted) {
        List<Destination> all = ask(Inspector::destinations);
        return all.stream().filter(wanted).toList();
    }

    /** Of those that exist. */
    List<DestinationFigures> figures(List<Destination> destinations) {
        List<Destination> readable = readable(destinations);
        return readable.isEmpty() ? List.of() : ask((inspector, done) -> inspector.figures(readable, done));
    }

    List<SubscriberFigures> subscribers(List<Destination> destinations) {
        List<Destination> readable = readable(destinations);
        return readable.isEmpty() ? List.of() : ask((inspector, done) -> inspector.subscribers(readable, done));
    }

    UsageFigures usage() {
        BrokerFigures figures = ask((inspector, done) -> inspector.figures(user, rights, done));
        return new UsageFigures(figures, broker.limits());
    }

    /** Returns once it has run. */
    void onEngine(Runnable step) {
        ask((inspector, done) -> {
            step.run();
            done.accept(step);
        });
    }

    static UnavailableException stopping() {
        return new UnavailableException("The broker is stopping.");
    }

    private List<Destination> readable(List<Destination> destinations) {
        return destinations.stream()
                .filter(each -> rights.allows(Rights.Right.READ, each))
                .toList();
    }

    private <T> T ask(BiConsumer<Inspector, Consumer<T>> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        broker.engineThread().execute(() -> question.accept(broker.engine().inspector(), answer::complete));
        try {
            return answer.get(MAX_WAIT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw stopping();
        } catch (ExecutionException | TimeoutException e) {
            throw new UnavailableException("The broker did not answer within " + MAX_WAIT_SECONDS + " s.");
        }
    }
}
