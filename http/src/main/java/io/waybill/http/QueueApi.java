package io.waybill.http;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import io.waybill.core.engine.GroupAction;
import io.waybill.core.engine.Operator;
import io.waybill.core.engine.QueueStatus;
import io.waybill.core.message.Destination;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Ledger;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** What the routes under {@code /api/v1/queues} do. */
final class QueueApi {

    private final EngineCalls calls;

    QueueApi(EngineCalls calls) {
        this.calls = calls;
    }

    void list(RoutingContext request) {
        withQueues(request, queues -> {
            List<JsonObject> byName = queues.stream()
                    .sorted(Comparator.comparing(QueueStatus::name))
                    .map(QueueApi::describe)
                    .toList();
            send(request, new JsonArray(byName).toBuffer());
        });
    }

    void show(RoutingContext request) {
        Destination queue = queueOf(request);
        withQueues(
                request,
                queues -> queues.stream()
                        .filter(each -> each.name().equals(queue.name()))
                        .findFirst()
                        .ifPresentOrElse(
                                found -> send(request, describe(found).toBuffer()),
                                () -> Problem.send(request, 404, queue + " does not exist.")));
    }

    void act(RoutingContext request, GroupAction action) {
        Destination queue = queueOf(request);
        String group = request.pathParam("group");
        String who = caller(request);
        calls.<GroupAction>run(
                request,
                (operator, answer) -> operator.act(queue, group, action, who, refusal -> {
                    if (refusal == null) {
                        answer.complete(action);
                    } else {
                        answer.completeExceptionally(refusal);
                    }
                }),
                done -> request.response().setStatusCode(204).end());
    }

    void redrive(RoutingContext request) {
        Destination queue = queueOf(request);
        String onlyGroup = request.queryParams().get("group");
        String who = caller(request);
        calls.<Operator.Redriven>run(
                request,
                (operator, answer) -> operator.redrive(queue, onlyGroup, who, answer::complete),
                done -> send(
                        request,
                        JsonObject.of("moved", done.moved(), "left", done.left())
                                .toBuffer()));
    }

    private void withQueues(RoutingContext request, Consumer<List<QueueStatus>> respond) {
        calls.run(request, (operator, answer) -> answer.complete(operator.queues()), respond);
    }

    private static JsonObject describe(QueueStatus queue) {
        return new JsonObject()
                .put("name", queue.name())
                .put("depth", queue.depth())
                .put("inFlight", queue.inFlight())
                .put("consumers", queue.consumers())
                .put("retrying", queue.retrying())
                .put("parkedGroups", queue.parkedGroups())
                .put("ledger", ledger(queue));
    }

    private static JsonObject ledger(QueueStatus queue) {
        long consumed = 0;
        JsonObject deadLettered = new JsonObject();
        JsonObject gone = new JsonObject();
        for (Ledger.Line line : queue.left()) {
            if (line.deadLettered()) {
                deadLettered.put(line.reason().toString(), line.count());
            } else if (line.reason() == Reason.ACKNOWLEDGED) {
                consumed = line.count();
            } else {
                gone.put(line.reason().toString(), line.count());
            }
        }
        return JsonObject.of(
                "arrived", queue.arrived(), "consumed", consumed, "deadLettered", deadLettered, "gone", gone);
    }

    private static Destination queueOf(RoutingContext request) {
        return Destination.queue(request.pathParam("name"));
    }

    private static String caller(RoutingContext request) {
        return "http://" + request.request().remoteAddress();
    }

    private static void send(RoutingContext request, Buffer json) {
        request.response()
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
                .putHeader("X-Content-Type-Options", "nosniff")
                .end(json);
    }
}
