package io.waybill.http.api;

import io.vertx.core.Future;
import io.waybill.http.call.Call;
import io.waybill.http.call.Fields;
import io.waybill.http.call.Threads;
import io.waybill.http.flow.FlowStatus;
import io.waybill.http.flow.Flows;
import java.util.List;

/** Lists, stops and starts flows and mediations. */
final class FlowOperations {
    private final Threads threads;
    private final Flows flows;

    FlowOperations(Threads threads, Flows flows) {
        this.threads = threads;
        this.flows = flows;
    }

    /** An error may quote any message, so a caller who is no operator is shown no flows. */
    Future<Void> list(Call call) {
        return call.answer(Fields.array(call.caller().isOperator() ? flows.list() : List.of(), FlowOperations::view));
    }

    Future<Void> one(Call call) {
        String id = call.path().required("id");
        return call.answer(view(flows.list().stream()
                .filter(flow -> flow.id().equals(id))
                .findFirst()
                .orElseThrow(() -> Flows.noSuchFlow(id))));
    }

    Future<Void> switchTo(Call call, boolean running) {
        return threads.onLoop(flows.switchTo(call.path().required("id"), running, call.who()))
                .compose(done -> call.answerNoContent());
    }

    private static Fields view(FlowStatus flow) {
        return new Fields()
                .put("id", flow.id())
                .put("kind", flow.kind())
                .put("state", flow.state())
                .put("from", flow.from())
                .put("file", flow.file())
                .put("completed", flow.completed())
                .put("failed", flow.failed())
                .put("inFlight", flow.inFlight())
                .put("lastError", flow.lastError())
                .put("lastErrorAt", flow.lastErrorAt());
    }
}
