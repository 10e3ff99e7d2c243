package io.waybill.http.api;

import io.vertx.core.Future;
import io.waybill.bridge.BridgeStatus;
import io.waybill.bridge.BrokerNetwork;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.status.HomesStatus;
import io.waybill.http.call.ApiCall;
import io.waybill.http.call.HttpThreads;
import io.waybill.http.call.JsonFields;
import io.waybill.http.call.Problem;
import io.waybill.search.BrokerSummary;
import io.waybill.search.NetworkSearch;
import io.waybill.search.QueueHomes;
import java.util.List;
import java.util.function.ToLongFunction;

/** The routes about this broker's bridges, and the network that they lead to. */
record BridgeRoutes(HttpThreads threads, NetworkSearch inquiries) {

    Future<Void> list(ApiCall call) {
        return threads.<List<BridgeStatus>>onEngine(
                        (engine, all) -> inquiries.network().bridges(all::complete))
                .compose(bridges -> call.answer(JsonFields.array(bridges, BridgeRoutes::bridge)));
    }

    Future<Void> network(ApiCall call) {
        return threads.onLoop(inquiries.summaries(call.caller()))
                .compose(sites -> threads.answer(
                        call,
                        () -> new JsonFields()
                                .time("time", System.currentTimeMillis())
                                .list("brokers", sites, BridgeRoutes::site)));
    }

    Future<Void> reclaim(ApiCall call) {
        String peer = call.path().required("peer");
        return threads.<BrokerNetwork.Reclaimed>onEngine(
                        (engine, outcome) -> inquiries.network().reclaim(peer, outcome::complete))
                .compose(reclaimed -> call.answer(new JsonFields()
                        .put("count", reclaimed.messages())
                        .put("homeGivenUp", reclaimed.homeGivenUp())));
    }

    Future<Void> homes(ApiCall call) {
        Destination queue = call.queue();
        return threads.ask(engine -> !SystemQueues.includes(queue)
                        && (engine.homes().isShared(queue)
                                || !engine.homes().statusOf(queue).homes().isEmpty()))
                .compose(hasHomes -> hasHomes
                        ? threads.onLoop(inquiries.homesOf(call.caller(), queue))
                        : Future.failedFuture(new Problem(404, queue + " has no home")))
                .compose(found -> call.answer(new JsonFields()
                        .put("name", queue.name())
                        .put("homes", found.homes())
                        .put("complete", found.isComplete())
                        .put("total", withFigures(new JsonFields(), found::total))
                        .list("brokers", found.brokers(), BridgeRoutes::part)
                        .put("disagreements", found.disagreements())
                        .put("handover", found.handover())));
    }

    private static JsonFields part(QueueHomes.Part part) {
        JsonFields fields = new JsonFields()
                .put("name", part.broker())
                .put("role", part.role())
                .put("trouble", part.trouble());
        HomesStatus status = part.status();
        return status == null
                ? fields
                : withFigures(fields, figure -> figure.applyAsLong(status)).put("transferred", status.transferred());
    }

    private static JsonFields withFigures(JsonFields fields, ToLongFunction<ToLongFunction<HomesStatus>> amount) {
        return fields.put("depth", amount.applyAsLong(HomesStatus::depth))
                .put("inFlight", amount.applyAsLong(HomesStatus::inFlight))
                .put("consumers", amount.applyAsLong(HomesStatus::consumers))
                .put("outbox", amount.applyAsLong(HomesStatus::outbox));
    }

    private static JsonFields site(BrokerSummary site) {
        return new JsonFields()
                .put("name", site.name())
                .put("state", site.state())
                .put("trouble", site.trouble())
                .list("bridges", site.bridges(), BridgeRoutes::bridge)
                .put("queues", site.queues())
                .put("queueCount", site.queueCount())
                .put("depth", site.depth());
    }

    private static JsonFields bridge(BridgeStatus bridge) {
        return new JsonFields()
                .put("name", bridge.name())
                .put("address", bridge.address())
                .put("peer", bridge.peerName())
                .put("peerIsWaybill", bridge.peerName() == null ? null : bridge.peerIsWaybill())
                .put("direction", bridge.direction())
                .put("state", bridge.up() ? "up" : "down")
                .time("since", bridge.sinceMs())
                .put("sent", bridge.sent())
                .put("received", bridge.received())
                .put("duplicates", bridge.duplicates())
                .put("backlog", bridge.backlog())
                .put("subscriptions", bridge.subscriptions())
                .put("lastError", bridge.lastError())
                .time("lastErrorAt", bridge.lastErrorAtMs());
    }
}
