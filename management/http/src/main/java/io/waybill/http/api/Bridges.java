package io.waybill.http.api;

import io.vertx.core.Future;
import io.waybill.bridge.BridgeStatus;
import io.waybill.http.call.Call;
import io.waybill.http.call.Fields;
import io.waybill.http.call.Threads;
import io.waybill.search.BrokerSummary;
import io.waybill.search.NetworkSearch;

/** The routes about this broker's bridges, and the network that they lead to. */
record Bridges(Threads threads, NetworkSearch inquiries) {

    Future<Void> list(Call call) {
        return threads.ask(engine -> inquiries.network().bridges())
                .compose(bridges -> call.answer(Fields.array(bridges, Bridges::bridge)));
    }

    Future<Void> network(Call call) {
        return threads.onLoop(inquiries.sites(call.caller()))
                .compose(sites -> threads.encode(() ->
                        new Fields().time("time", System.currentTimeMillis()).list("brokers", sites, Bridges::site)))
                .compose(json -> call.answer(200, Call.JSON, json));
    }

    Future<Void> reclaim(Call call) {
        String peer = call.path().required("peer");
        return threads.<Integer>onEngine((engine, outcome) ->
                        outcome.complete(inquiries.network().reclaim(peer)))
                .compose(count -> call.answer(new Fields().put("count", count)));
    }

    private static Fields site(BrokerSummary site) {
        return new Fields()
                .put("name", site.name())
                .put("state", site.state())
                .put("trouble", site.trouble())
                .list("bridges", site.bridges(), Bridges::bridge)
                .list("queues", site.queues(), Bridges::queue)
                .put("queueCount", site.queueCount());
    }

    private static Fields queue(BrokerSummary.Queue queue) {
        return new Fields()
                .put("name", queue.name())
                .put("depth", queue.depth())
                .put("inFlight", queue.inFlight())
                .put("consumers", queue.consumers());
    }

    private static Fields bridge(BridgeStatus bridge) {
        return new Fields()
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
