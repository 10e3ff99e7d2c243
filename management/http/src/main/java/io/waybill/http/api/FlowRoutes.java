package io.waybill.http.api;

import io.vertx.core.Future;
import io.waybill.http.call.ApiCall;
import io.waybill.http.call.HttpThreads;
import io.waybill.http.call.JsonFields;
import io.waybill.http.call.Problem;
import io.waybill.http.flow.Flows;
import java.util.List;

/** Lists, stops and starts flows and mediations. */
record FlowRoutes(HttpThreads threads, Flows flows) {

    /** An error may quote any message, so a caller who is no operator is shown no flows. */
    Future<Void> list(ApiCall call) {
        return call.answer(JsonFields.array(call.caller().isOperator() ? flows.list() : List.of(), JsonFields::of));
    }

    Future<Void> one(ApiCall call) {
        String id = call.path().required("id");
        return call.answer(JsonFields.of(flows.list().stream()
                .filter(flow -> flow.id().equals(id))
                .findFirst()
                .orElseThrow(() -> noSuchFlow(id))));
    }

    Future<Void> switchTo(ApiCall call, boolean running) {
        String id = call.path().required("id");
        return threads.onLoop(flows.switchTo(id, running, call.who()))
                .compose(found -> found ? call.answerNoContent() : Future.failedFuture(noSuchFlow(id)));
    }

    private static Problem noSuchFlow(String id) {
        return new Problem(404, "There is no flow or mediation '" + id + "'.");
    }
}
