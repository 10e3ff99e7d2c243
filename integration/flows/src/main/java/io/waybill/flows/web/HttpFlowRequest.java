package io.waybill.flows.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.jayway.jsonpath.InvalidJsonException;
import com.jayway.jsonpath.PathNotFoundException;
import io.waybill.body.TextBodies;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.MessageId;
import io.waybill.flows.component.ExchangeMapper;
import io.waybill.flows.session.ExceptionChain;
import io.waybill.flows.session.Flow;
import io.waybill.flows.session.FlowMessage;
import io.waybill.flows.session.FlowSession;
import io.waybill.flows.session.FlowTransaction;
import io.waybill.flows.text.BadInputException;
import io.waybill.flows.text.Encodings;
import io.waybill.http.call.Problem;
import io.waybill.http.flow.FlowEndpoint;
import java.io.IOException;
import java.net.SocketException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Processor;
import org.apache.camel.TypeConversionException;
import org.apache.camel.ValidationException;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.jspecify.annotations.Nullable;
import org.xml.sax.SAXException;

/** One request's way through its flow: read it, run the route, commit, and only then answer. */
final class HttpFlowRequest {
    /** How long a full destination may hold a request up. It is less than the idle timeout, so the caller hears why. */
    private static final long MAX_BLOCKED_MS = 30_000;

    private static final String CONTENT_TYPE = "Content-Type";

    private static final List<Class<? extends Throwable>> CALLERS_FAULTS = List.of(
            BadInputException.class,
            SAXException.class,
            InvalidJsonException.class,
            PathNotFoundException.class,
            JsonProcessingException.class,
            ValidationException.class,
            TypeConversionException.class,
            InvalidPayloadException.class,
            CharacterCodingException.class);

    private final HttpFlowEndpoint http;
    private final Map<String, String> pathVariables;
    private final FlowEndpoint.Request request;
    private final @Nullable String contentType;

    HttpFlowRequest(HttpFlowEndpoint http, Map<String, String> pathVariables, FlowEndpoint.Request request) {
        this.http = http;
        this.pathVariables = pathVariables;
        this.request = request;
        this.contentType = RequestHeaders.header(request, CONTENT_TYPE);
    }

    /** Throws a {@link Problem} if nothing was stored. */
    FlowEndpoint.Response answer(Processor route) {
        checkContent();
        Flow flow = http.flow;
        String error = null;
        flow.began();
        try (FlowSession session = flow.connect(flow.identityOr(request.caller()), request.address())) {
            String key = RequestHeaders.header(request, RequestHeaders.IDEMPOTENCY_KEY);
            FlowTransaction transaction =
                    FlowTransaction.on(session, "flow " + flow.id(), request.method() + " " + http.path());
            if (key != null && !key.isBlank()) {
                transaction.identifyBy(request.caller().user(), key);
            }
            Exchange exchange = exchange();
            ExchangeMapper.run(route, exchange, flow, transaction);
            FlowEndpoint.Response response = response(exchange, transaction.firstSent());
            transaction.commit(MAX_BLOCKED_MS);
            return response;
        } catch (Exception | LinkageError | StackOverflowError failure) {
            error = "Failed on a request from " + request.address() + ": " + ExceptionChain.describe(failure);
            throw problemOf(failure);
        } finally {
            flow.ended(error);
        }
    }

    private void checkContent() {
        String consumes = http.endpoint.getConsumes();
        String type = Objects.toString(contentType, "").replaceFirst("\\s*;.*", "");
        if (RequestHeaders.header(request, "Content-Encoding") != null) {
            throw new Problem(415, "Content-Encoding is not supported.");
        } else if (consumes != null
                && Arrays.stream(consumes.split(",", -1))
                        .map(String::strip)
                        .noneMatch(taken -> taken.equalsIgnoreCase(type)
                                || taken.equals("*/*")
                                || (taken.endsWith("/*") && type.startsWith(taken.replace("*", ""))))) {
            throw new Problem(415, "The Content-Type must be " + consumes + ".");
        }
    }

    private Exchange exchange() {
        Map<String, @Nullable Object> headers = RequestHeaders.of(request, pathVariables);
        Object body = body();
        if (contentType != null && body instanceof String) {
            headers.put(CONTENT_TYPE, TextBodies.withoutCharset(contentType));
        }
        Exchange exchange = ExchangeMapper.exchangeOf(new FlowMessage(headers, body), http.endpoint, http.flow);
        exchange.getIn().setHeader(Exchange.HTTP_METHOD, request.method());
        return exchange;
    }

    private Object body() {
        if (!TextBodies.isText(contentType, request.body())) {
            return request.body();
        }
        Charset charset = Encodings.of(request.body(), TextBodies.charsetName(contentType));
        try {
            return Encodings.decode(request.body(), charset);
        } catch (CharacterCodingException e) {
            throw new BadInputException("The body is not valid " + charset
                    + ". Name its charset in Content-Type, or send bytes as application/octet-stream");
        }
    }

    /** A route that stores something and sets no answer of its own answers with the first message's id. */
    private FlowEndpoint.Response response(Exchange exchange, @Nullable MessageId stored) throws IOException {
        int status = Objects.requireNonNullElse(
                exchange.getMessage().getHeader(Exchange.HTTP_RESPONSE_CODE, Integer.class),
                stored == null ? 200 : 202);
        if (status < 200 || status > 599) {
            throw new IllegalStateException(Exchange.HTTP_RESPONSE_CODE + " must be from 200 to 599, not " + status);
        }
        Map<String, String> headers = new LinkedHashMap<>();
        String location = exchange.getMessage().getHeader("Location", String.class);
        if (location != null && !location.equals(RequestHeaders.header(request, "Location"))) {
            headers.put("Location", location.replaceAll("\\p{Cntrl}", ""));
        }
        if (stored != null && !ExchangeMapper.hasNewBody(exchange)) {
            headers.put(CONTENT_TYPE, "application/json");
            return new FlowEndpoint.Response(
                    status,
                    headers,
                    JsonNodeFactory.instance
                            .objectNode()
                            .put("id", stored.toString())
                            .toString()
                            .getBytes(UTF_8));
        }
        Object body = ExchangeMapper.bodyOf(exchange);
        headers.put(CONTENT_TYPE, responseType(exchange, body instanceof byte[]).replaceAll("\\p{Cntrl}", ""));
        return new FlowEndpoint.Response(
                status,
                headers,
                body instanceof byte[] bytes
                        ? bytes
                        : Objects.toString(body, "").getBytes(UTF_8));
    }

    /** The caller's own type is never echoed, or it could have its text served as a page of the console's origin. */
    private String responseType(Exchange exchange, boolean binary) {
        String set = exchange.getMessage().getHeader(CONTENT_TYPE, String.class);
        if (set != null
                && !set.equals(ExchangeMapper.received(exchange).headers().get(CONTENT_TYPE))) {
            return set;
        }
        return Objects.requireNonNullElse(
                http.endpoint.getProduces(), binary ? "application/octet-stream" : "text/plain; charset=utf-8");
    }

    private Problem problemOf(Throwable failure) {
        Optional<Refusal> refusal = ExceptionChain.find(failure, Refusal.class);
        if (refusal.isPresent()) {
            return Problem.of(refusal.get());
        } else if (CALLERS_FAULTS.stream()
                .anyMatch(fault -> ExceptionChain.find(failure, fault).isPresent())) {
            return Problem.badRequest(ExceptionChain.describe(failure));
        }
        boolean upstream =
                ExceptionChain.find(failure, HttpOperationFailedException.class).isPresent()
                        || ExceptionChain.find(failure, SocketException.class).isPresent();
        return new Problem(
                upstream ? 502 : 500,
                "Flow " + http.flow.id() + " failed, and stored nothing. Its last error says why.");
    }
}
