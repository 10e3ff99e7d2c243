package io.waybill.search;

import io.waybill.search.BrokerAnswer.Peer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Asks each broker of a network once. The broker that was asked steers: every answer names more peers, and each of
 * those is asked by way of the one that named it. So a loop in the network costs nothing, and when one way to a broker
 * fails, the next is tried.
 */
final class NetworkTraversal {

    static final int MAX_BROKERS = 100;
    /** Below the console's own time limit, with room for a second way round a link that stalls. */
    private static final long TIME_LIMIT_MS = 7_000;

    /** How asking one broker ended. It has an answer unless it was not reached. */
    record Visit(
            String broker,
            BrokerSummary.State state,
            @Nullable String trouble,
            @Nullable BrokerAnswer answer) {}

    private static final class Stop {

        final Deque<List<String>> untriedRoutes = new ArrayDeque<>();
        Visit visit;
        boolean asking;

        Stop(Visit visit) {
            this.visit = visit;
        }
    }

    private final Function<List<String>, CompletableFuture<BrokerAnswer>> ask;
    private final Map<String, Stop> stops = new LinkedHashMap<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    /** @param ask takes the route to a broker, which ends with that broker */
    NetworkTraversal(Function<List<String>, CompletableFuture<BrokerAnswer>> ask) {
        this.ask = ask;
    }

    /** Never fails. The first visit is the given one. */
    synchronized CompletableFuture<List<Visit>> from(String broker, BrokerAnswer own) {
        Stop first = new Stop(answered(broker, own));
        stops.put(broker, first);
        discover(broker, List.of(), own);
        advance();
        return ended.completeOnTimeout(false, TIME_LIMIT_MS, TimeUnit.MILLISECONDS)
                .thenApply(inTime -> visits());
    }

    private void discover(String broker, List<String> route, BrokerAnswer answer) {
        for (Peer peer : answer.peers()) {
            String name = peer.name() != null ? peer.name() : unnamed(broker, peer.bridge());
            Stop stop = stops.get(name);
            if (stop == null) {
                stop = new Stop(unasked(name, peer, broker));
                stops.put(name, stop);
            }
            if (peer.up() && peer.waybill() && stop.visit.answer() == null) {
                List<String> longer = new ArrayList<>(route);
                longer.add(name);
                if (!stop.untriedRoutes.contains(longer)) {
                    stop.untriedRoutes.add(longer);
                }
            }
        }
    }

    /** What stands for the broker at the far end of a bridge that has never been up. */
    static String unnamed(String broker, String bridge) {
        return broker + "/" + bridge;
    }

    private static Visit unasked(String name, Peer peer, String seenFrom) {
        if (peer.name() != null && !peer.waybill()) {
            return new Visit(name, BrokerSummary.State.NOT_WAYBILL, "it is not Waybill", null);
        }
        return unreachable(
                name,
                peer.up()
                        ? "at most " + MAX_BROKERS + " brokers are asked"
                        : "its bridge with " + seenFrom + (peer.name() == null ? " has not been up yet" : " is down"));
    }

    private void advance() {
        for (Stop stop : stops.values().stream().limit(MAX_BROKERS).toList()) {
            if (!ended.isDone() && !stop.asking && stop.visit.answer() == null && !stop.untriedRoutes.isEmpty()) {
                List<String> route = stop.untriedRoutes.remove();
                stop.asking = true;
                stop.visit = unreachable(stop.visit.broker(), NetworkSearch.TOO_SLOW);
                var unused = ask.apply(route)
                        .whenCompleteAsync(
                                (answer, failure) -> heard(stop, route, answer, failure), NetworkSearch.ELSEWHERE);
            }
        }
        if (stops.values().stream().noneMatch(stop -> stop.asking)) {
            ended.complete(true);
        }
    }

    private synchronized void heard(
            Stop stop, List<String> route, @Nullable BrokerAnswer answer, @Nullable Throwable failure) {
        String broker = stop.visit.broker();
        stop.asking = false;
        if (answer != null) {
            stop.visit = answered(broker, answer);
            discover(broker, route, answer);
        } else if (failure != null) {
            stop.visit = unreachable(broker, NetworkSearch.clause(failure));
        }
        advance();
    }

    private synchronized List<Visit> visits() {
        return stops.values().stream().map(stop -> stop.visit).toList();
    }

    private static Visit answered(String broker, BrokerAnswer answer) {
        return new Visit(
                broker,
                answer.trouble() == null ? BrokerSummary.State.ANSWERED : BrokerSummary.State.DECLINED,
                answer.trouble(),
                answer);
    }

    private static Visit unreachable(String broker, String why) {
        return new Visit(broker, BrokerSummary.State.UNREACHABLE, why, null);
    }
}
