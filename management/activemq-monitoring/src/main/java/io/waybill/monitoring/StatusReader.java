package io.waybill.monitoring;

import io.waybill.core.engine.admin.Inspector;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights;
import io.waybill.core.status.BrokerFigures;
import io.waybill.core.status.DestinationFigures;
import io.waybill.core.status.SubscriberFigures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The figures that one asker may see. Each call waits for the engine, so never make one on an event loop. Destinations
 * are read a few at a time, with the engine's other work in between, so a long list is not of one single moment.
 */
public final class StatusReader {

    private static final int DESTINATIONS_PER_STEP = 256;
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
        return ask(Inspector::destinations).stream().filter(wanted).toList();
    }

    /** Of those that exist. */
    List<DestinationFigures> figures(List<Destination> destinations) {
        return inSteps(destinations, (inspector, each) -> Stream.ofNullable(inspector.figures(each)));
    }

    List<SubscriberFigures> subscribers(List<Destination> destinations) {
        return inSteps(destinations, (inspector, each) -> inspector.subscribers(each).stream());
    }

    UsageFigures usage() {
        BrokerFigures figures = ask(inspector -> inspector.figures(user, rights));
        return new UsageFigures(figures, broker.limits());
    }

    /** Returns once it has run. */
    void onEngine(Runnable step) {
        ask(inspector -> {
            step.run();
            return step;
        });
    }

    static UnavailableException stopping() {
        return new UnavailableException("The broker is stopping.");
    }

    private <T> List<T> inSteps(List<Destination> destinations, BiFunction<Inspector, Destination, Stream<T>> read) {
        List<T> all = new ArrayList<>();
        for (int from = 0; from < destinations.size(); from += DESTINATIONS_PER_STEP) {
            List<Destination> step =
                    destinations.subList(from, Math.min(from + DESTINATIONS_PER_STEP, destinations.size()));
            all.addAll(ask(inspector -> step.stream()
                    .filter(each -> rights.allows(Rights.Right.READ, each))
                    .flatMap(each -> read.apply(inspector, each))
                    .toList()));
        }
        return all;
    }

    private <T> T ask(Function<Inspector, T> question) {
        CompletableFuture<T> answer = new CompletableFuture<>();
        broker.engineThread()
                .execute(() -> answer.complete(question.apply(broker.engine().inspector())));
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
