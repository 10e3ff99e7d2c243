package io.waybill.http.api;

import io.vertx.core.Future;
import io.waybill.core.engine.admin.GroupAction;
import io.waybill.core.engine.admin.Operator;
import io.waybill.core.engine.admin.Operator.Outcome;
import io.waybill.core.engine.admin.Requester;
import io.waybill.core.engine.admin.Selection;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights.Right;
import io.waybill.core.record.Reason;
import io.waybill.core.status.BacklogStatus;
import io.waybill.http.call.ApiCall;
import io.waybill.http.call.HttpCaller;
import io.waybill.http.call.HttpThreads;
import io.waybill.http.call.JsonFields;
import io.waybill.http.call.LocalSession;
import io.waybill.http.call.Problem;
import io.waybill.http.call.RequestParameters;
import io.waybill.http.flow.Flows;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The routes by which an operator changes something. Each answers once the change is durable. */
record OperatorRoutes(HttpThreads threads) {

    @FunctionalInterface
    private interface Single {
        void run(Operator operator, String who, Reply reply) throws Refusal;
    }

    @FunctionalInterface
    private interface Bulk {
        void run(Operator operator, Selection selection, Requester by, CompletableFuture<Outcome> done) throws Refusal;
    }

    Future<Void> create(ApiCall call, Destination.Kind kind) {
        Destination destination = call.destination(kind);
        return single(call, (operator, who, reply) -> operator.create(destination, who, reply));
    }

    Future<Void> delete(ApiCall call, Destination.Kind kind) {
        Destination destination = call.destination(kind);
        return single(call, (operator, who, reply) -> operator.delete(destination, who, reply));
    }

    Future<Void> pause(ApiCall call, Destination.Kind kind, boolean paused) {
        Destination destination = call.destination(kind);
        Operator.Side side = call.query().is("side", "send", "receive") ? Operator.Side.SEND : Operator.Side.RECEIVE;
        return single(call, (operator, who, reply) -> operator.pause(destination, side, paused, who, reply));
    }

    Future<Void> act(ApiCall call, GroupAction action) {
        Destination queue = call.queue();
        String group = call.path().required("group");
        String headId = call.query().text("id");
        return single(call, (operator, who, reply) -> operator.act(queue, group, action, headId, who, reply));
    }

    Future<Void> skipDamaged(ApiCall call) {
        String id = call.path().required("id");
        Requester by = requester(call);
        return single(call, (operator, who, reply) -> operator.skipDamaged(id, by, reply));
    }

    Future<Void> deleteSubscription(ApiCall call) {
        String clientId = call.path().required("clientId");
        String name = call.path().required("name");
        return threads.ask(engine -> Optional.ofNullable(engine.inspector().subscription(clientId, name)))
                .compose(subscription -> {
                    // Whoever may not see a subscription is told what it would be told if there were none.
                    Destination topic = subscription
                            .map(BacklogStatus::destination)
                            .filter(found -> call.caller().mayRead(found)
                                    || call.caller().rights().allows(Right.ADMIN, found))
                            .orElseThrow(() -> new Problem(404, "Client " + clientId + " has no subscription " + name));
                    HttpCaller.require(call.caller(), Right.ADMIN, topic);
                    return single(
                            call, (operator, who, reply) -> operator.deleteSubscription(clientId, name, who, reply));
                });
    }

    Future<Void> resolve(ApiCall call, boolean commit) {
        String xid = call.path().required("xid");
        if (!call.query().is("force", "true", "false") && xid.startsWith(Flows.FILE_BRANCH_PREFIX)) {
            throw new Problem(
                    409,
                    "A flow decides this transaction when it next watches its file's folder, and deciding it"
                            + " here could lose or repeat the file. Use force only if that folder is gone for good.");
        }
        return single(call, (operator, who, reply) -> operator.resolve(xid, commit, who, reply));
    }

    Future<Void> purge(ApiCall call) {
        Destination queue = call.queue();
        return bulk(
                call,
                "purged",
                (operator, selection, by, done) -> operator.purge(queue, selection, by.who(), done::complete));
    }

    Future<Void> move(ApiCall call) {
        Destination from = call.queue();
        Destination to = call.query().requiredDestination("to");
        HttpCaller.require(call.caller(), Right.READ, from);
        HttpCaller.require(call.caller(), Right.WRITE, to);
        return bulk(
                call,
                "moved",
                (operator, selection, by, done) -> operator.move(from, to, selection, by, done::complete));
    }

    Future<Void> redrive(ApiCall call) {
        Destination queue = call.queue();
        return bulk(
                call,
                "moved",
                (operator, selection, by, done) ->
                        operator.redrive(queue, selection, by, done::complete, done::completeExceptionally));
    }

    private Future<Void> single(ApiCall call, Single action) {
        String who = call.who();
        return threads.<Void>onEngine((engine, done) -> action.run(engine.operator(), who, LocalSession.replyTo(done)))
                .compose(done -> call.answerNoContent());
    }

    private Future<Void> bulk(ApiCall call, String countName, Bulk action) {
        Requester by = requester(call);
        Selection selection = selection(call.query());
        return threads.<Outcome>onEngine((engine, done) -> action.run(engine.operator(), selection, by, done))
                .compose(outcome -> call.answer(
                        new JsonFields().put(countName, outcome.done()).put("left", outcome.left())));
    }

    private static Requester requester(ApiCall call) {
        return new Requester(call.who(), call.caller().user(), call.caller().rights());
    }

    private static Selection selection(RequestParameters query) {
        return new Selection(
                query.text("group"),
                query.text("selector"),
                query.text("id"),
                query.word("reason", Reason.values()),
                query.destination("origin"),
                query.number("max", 1, Long.MAX_VALUE, Long.MAX_VALUE));
    }
}
