package io.waybill.http.api;

import io.vertx.core.Future;
import io.waybill.core.engine.Engine;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.status.BacklogStatus;
import io.waybill.core.status.DeadLetterCause;
import io.waybill.core.status.GroupPage;
import io.waybill.core.status.ListedMessage;
import io.waybill.core.status.MessagePage;
import io.waybill.core.status.TopicStatus;
import io.waybill.http.call.ApiCall;
import io.waybill.http.call.BrokerSnapshot;
import io.waybill.http.call.HttpThreads;
import io.waybill.http.call.JsonFields;
import io.waybill.http.call.Problem;
import io.waybill.http.call.ServedBroker;
import io.waybill.http.messaging.MessageView;
import io.waybill.security.Identity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** The routes that look at the broker as it is now, and change nothing. */
record StatusRoutes(HttpThreads threads, ServedBroker broker) {

    private static final int DEFAULT_PREVIEW_BYTES = 1024;
    private static final int MAX_PREVIEW_BYTES = 1 << 20;

    /** A page ends early once its previews and properties come to this. */
    private static final int FULL_PAGE_BYTES = 4 << 20;

    private record Queue(BacklogStatus status, DestinationPolicy policy) {}

    Future<Void> overview(ApiCall call) {
        return threads.ask(engine -> BrokerSnapshot.take(engine, call.caller()))
                .compose(snapshot -> call.answer(StatusViews.overview(broker, snapshot, call.caller())));
    }

    Future<Void> queues(ApiCall call) {
        Predicate<Destination> listed = listed(call);
        return list(
                call,
                engine -> queuesWhere(engine, listed),
                each -> call.caller().mayRead(each.status().destination()),
                each -> view(each, call));
    }

    Future<Void> queue(ApiCall call) {
        Destination wanted = call.queue();
        return threads.ask(engine -> queuesWhere(engine, wanted::equals))
                .compose(found -> call.answer(view(only(found, wanted), call)));
    }

    Future<Void> topics(ApiCall call) {
        Predicate<Destination> listed = listed(call);
        return list(
                call,
                engine -> topicsWhere(engine, listed),
                each -> call.caller().mayRead(each.destination()),
                StatusViews::topic);
    }

    Future<Void> topic(ApiCall call) {
        Destination wanted = call.destination(Destination.Kind.TOPIC);
        return threads.ask(engine -> topicsWhere(engine, wanted::equals))
                .compose(found -> call.answer(StatusViews.topic(only(found, wanted))));
    }

    Future<Void> subscriptions(ApiCall call) {
        return list(
                call,
                engine -> engine.inspector().subscriptions(),
                each -> call.caller().mayRead(each.destination()),
                StatusViews::subscription);
    }

    Future<Void> consumers(ApiCall call) {
        return list(
                call,
                engine -> engine.inspector().consumers(),
                each -> call.caller().mayRead(each.destination()),
                StatusViews::consumer);
    }

    Future<Void> connections(ApiCall call) {
        return list(
                call,
                engine -> engine.inspector()
                        .connections(call.caller().user(), call.caller().rights()),
                each -> true,
                StatusViews::connection);
    }

    Future<Void> transactions(ApiCall call) {
        return list(
                call,
                engine -> engine.inspector().branches(),
                each -> true,
                each -> StatusViews.transaction(each, call.caller()));
    }

    Future<Void> groups(ApiCall call) {
        Destination queue = call.queue();
        int limit = call.limit();
        return threads.<GroupPage>onEngine((engine, page) -> engine.inspector().groups(queue, limit, page::complete))
                .compose(page -> call.answer(new JsonFields()
                        .put("total", page.total())
                        .list("groups", page.groups(), each -> StatusViews.group(each, call.caller()))));
    }

    Future<Void> deadLetters(ApiCall call) {
        Destination queue = call.queue();
        return threads.<List<DeadLetterCause>>onEngine(
                        (engine, causes) -> engine.inspector().deadLetters(queue, causes::complete))
                .compose(causes -> call.answer(JsonFields.array(causes, StatusViews::deadLetterCause)));
    }

    Future<Void> browse(ApiCall call) {
        Destination queue = call.queue();
        long from = call.query().number("from", 0, Long.MAX_VALUE, 0);
        int limit = call.limit();
        int previewBytes = call.query().smallNumber("previewBytes", 0, MAX_PREVIEW_BYTES, DEFAULT_PREVIEW_BYTES);
        return threads.<MessagePage>onEngine(
                        (engine, page) -> engine.inspector().messages(queue, from, limit, page::complete))
                .compose(page -> threads.answer(call, () -> page(queue, page, previewBytes, call.caller())));
    }

    private static JsonFields page(Destination queue, MessagePage page, int previewBytes, Identity caller) {
        List<JsonFields> shown = new ArrayList<>();
        long next = page.next();
        long bytes = 0;
        for (ListedMessage listed : page.messages()) {
            if (bytes >= FULL_PAGE_BYTES) {
                next = listed.position();
                break;
            }
            MessageView view = new MessageView(
                    listed.message(), queue, listed.storedAtMs(), listed.deliveries(), listed.deadLetter());
            JsonFields fields = view.fields(previewBytes).put("position", listed.position());
            shown.add(StatusViews.withLocation(fields, listed.location(), caller));
            bytes += view.shownBytes(previewBytes);
        }
        return new JsonFields().put("messages", shown).put("next", next < 0 ? null : next);
    }

    private <T> Future<Void> list(
            ApiCall call, Function<Engine, List<T>> question, Predicate<T> shown, Function<T, JsonFields> view) {
        return threads.ask(question)
                .compose(items -> threads.onWorker(
                        () -> JsonFields.array(items.stream().filter(shown).toList(), view)
                                .toBuffer()))
                .compose(json -> call.answer(200, ApiCall.JSON, json));
    }

    private List<Queue> queuesWhere(Engine engine, Predicate<Destination> wanted) {
        return engine.inspector().queues().stream()
                .filter(queue -> wanted.test(queue.destination()))
                .sorted(Comparator.comparing(queue -> queue.destination().name()))
                .map(queue -> new Queue(queue, broker.policies().of(queue.destination())))
                .toList();
    }

    private static List<TopicStatus> topicsWhere(Engine engine, Predicate<Destination> wanted) {
        return engine.inspector().topics().stream()
                .filter(topic -> wanted.test(topic.destination()))
                .sorted(Comparator.comparing(topic -> topic.destination().name()))
                .toList();
    }

    private static Predicate<Destination> listed(ApiCall call) {
        boolean withSystem = call.query().is("system", "true", "false");
        return destination -> withSystem || !BrokerSnapshot.isSystem(destination);
    }

    private static JsonFields view(Queue queue, ApiCall call) {
        return StatusViews.queue(queue.status(), queue.policy(), call.caller());
    }

    private static <T> T only(List<T> found, Destination wanted) {
        if (found.isEmpty()) {
            throw new Problem(404, wanted + " does not exist");
        }
        return found.get(0);
    }
}
