package io.waybill.http.messaging;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.waybill.core.engine.Subscription;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.http.call.Call;
import io.waybill.http.call.Problem;
import io.waybill.http.call.Threads;
import io.waybill.transport.InboundBudget;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * ActiveMQ's {@code /api/message}: POST sends, and GET or DELETE receives. A message is acknowledged once the socket has
 * taken it. Nothing is prefetched, so a queue needs no consumer between requests; only a topic's is kept.
 */
public final class ClassicMessages {

    private static final long MAX_WAIT_MS = 20_000;
    private static final Duration MAX_IDLE = Duration.ofMinutes(30);
    private static final int MAX_CLIENT_ID_CHARS = 1024;
    private static final String COOKIE = "JSESSIONID";

    private final Threads threads;
    private final Sends sends;
    private final Polls<Poller> polls;
    private final Uploads uploads;
    private long consumers;

    public ClassicMessages(Threads threads, InboundBudget budget) {
        this.threads = threads;
        sends = new Sends(threads, budget);
        uploads = new Uploads(budget);
        polls = new Polls<>(threads, MAX_IDLE, Poller::leave);
    }

    /** The name is what follows {@code /api/message/}. */
    public Future<Void> answer(Call call, String name, Map<String, String> query) {
        HttpServerRequest request = call.request();
        String contentType = request.getHeader(HttpHeaders.CONTENT_TYPE);
        return switch (request.method().name()) {
            case "POST" ->
                uploads.read(
                        request,
                        content -> new ClassicForm(name, query, contentType, content),
                        form -> post(call, form));
            case "GET", "DELETE" -> receive(call, new ClassicForm(name, query, null, Message.NO_BYTES));
            default -> throw Problem.wrongMethod(request, "GET, POST, DELETE");
        };
    }

    private Future<Void> post(Call call, ClassicForm form) {
        String session = sessionOf(call, form);
        if (session != null && "unsubscribe".equals(form.values.text("action"))) {
            polls.unsubscribe(call.caller().user(), session);
            return call.request().response().end();
        }
        return sends.store(call, form.message(sends.nextId())).compose(id -> {
            call.request().response().putHeader("messageID", id.toString());
            return call.answer(200, "text/plain; charset=utf-8", Buffer.buffer("Message sent"));
        });
    }

    private Future<Void> receive(Call call, ClassicForm form) {
        Destination destination = form.destination();
        long askedMs = form.values.number("readTimeout", Long.MIN_VALUE, Long.MAX_VALUE, MAX_WAIT_MS);
        long waitMs = askedMs < 0 ? MAX_WAIT_MS : Math.min(askedMs, MAX_WAIT_MS);
        String header = call.request().getHeader("selector");
        String selector = header == null ? null : Call.utf8(header);
        String session = sessionOf(call, form);
        boolean oneShot = form.isTrue("oneShot");
        if (!destination.isTopic() || (oneShot && session == null)) {
            Poller poller = poller(call, destination, selector);
            return deliver(call, form, poller, waitMs).andThen(outcome -> threads.tell(poller::leave));
        }
        Polls.Key key = new Polls.Key(
                call.caller().user(), session == null ? startSession(call) : session, destination, selector);
        Poller poller =
                polls.take(key, call.caller().rights(), session != null, () -> poller(call, destination, selector));
        return deliver(call, form, poller, waitMs).andThen(outcome -> {
            if (oneShot || outcome.failed()) {
                polls.drop(key, poller);
            } else {
                polls.release(key, poller);
            }
        });
    }

    private Future<Void> deliver(Call call, ClassicForm form, Poller poller, long waitMs) {
        HttpServerResponse response = call.request().response();
        response.closeHandler(closed -> threads.tell(poller::abandon));
        return threads.<Optional<MessageView>>asClient((engine, outcome) -> poller.pull(engine, waitMs, outcome))
                .compose(pulled -> {
                    if (response.closed()) {
                        return Future.succeededFuture();
                    }
                    return pulled.isEmpty()
                            ? call.answerNoContent()
                            : threads.onWorker(() -> new ClassicAnswer(pulled.get(), form))
                                    .compose(
                                            answer -> write(answer, response, poller),
                                            failure -> passOver(call, form, poller, failure));
                });
    }

    /** Nobody else can take a message from a topic's subscription, where it would hold up all that follows it. */
    private Future<Void> passOver(Call call, ClassicForm form, Poller poller, Throwable failure) {
        if (!(failure instanceof Problem) || !form.destination().isTopic()) {
            return Future.failedFuture(failure);
        }
        threads.tell(poller::reject);
        new Problem(
                        409,
                        "The next message has a body that inflates too far, or too many properties, to be received here, and is passed over. Subscribe over JMS or STOMP to get such messages.")
                .send(call.request());
        return Future.succeededFuture();
    }

    private Future<Void> write(ClassicAnswer answer, HttpServerResponse response, Poller poller) {
        if (response.closed()) {
            return Future.succeededFuture();
        }
        return answer.writeTo(response)
                .andThen(written -> threads.tell(written.succeeded() ? poller::acknowledge : poller::vanish));
    }

    private Poller poller(Call call, Destination destination, @Nullable String selector) {
        String name = "http-message:" + ++consumers;
        return new Poller(
                new Visit(call.client(name, name)),
                new Subscription(name, destination, null, selector, 0, 0, false, false, false));
    }

    private static @Nullable String sessionOf(Call call, ClassicForm form) {
        String clientId = form.values.text("clientId", MAX_CLIENT_ID_CHARS);
        if (clientId != null) {
            return "client " + clientId;
        }
        Cookie cookie = call.request().getCookie(COOKIE);
        return cookie == null || cookie.getValue().length() > MAX_CLIENT_ID_CHARS ? null : cookie.getValue();
    }

    private static String startSession(Call call) {
        String session = UUID.randomUUID().toString();
        call.request()
                .response()
                .addCookie(Cookie.cookie(COOKIE, session)
                        .setPath("/api")
                        .setHttpOnly(true)
                        .setSameSite(CookieSameSite.STRICT)
                        .setSecure(call.request().isSSL()));
        return session;
    }
}
