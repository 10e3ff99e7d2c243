package io.waybill.flows.component;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.body.TextBodies;
import io.waybill.core.message.Body;
import io.waybill.flows.session.Flow;
import io.waybill.flows.session.FlowMessage;
import io.waybill.flows.session.FlowTransaction;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.StreamCache;
import org.apache.camel.WrappedFile;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;

/** Between Camel's exchanges and Waybill's messages and transactions. */
public final class ExchangeMapper {
    /** Properties, unlike headers, never come from outside, and are copied to each part of a split. */
    private static final String TRANSACTION = "WaybillWork";

    private static final String OWNER = "WaybillOwner";
    private static final String RECEIVED = "WaybillReceived";
    private static final String LAST_SENT = "WaybillLastSent";

    private static final ObjectMapper JSON = new ObjectMapper();

    /** What a call to another server leaves among the headers. */
    private static final Pattern OF_A_CALL = Pattern.compile(
            "(?i)(proxy-)?authorization|(set-)?cookie|connection|keep-alive|transfer-encoding|content-(length|encoding)");

    private ExchangeMapper() {}

    public static Exchange exchangeOf(FlowMessage message, Endpoint from, Flow flow) {
        Exchange exchange = from.createExchange();
        exchange.getExchangeExtension().setFromRouteId(flow.id());
        message.headers().forEach(exchange.getIn()::setHeader);
        exchange.getIn().setBody(message.body());
        exchange.setProperty(RECEIVED, message);
        return exchange;
    }

    /** Runs a route whose sends join this transaction, and throws what made it fail. The caller counts and commits. */
    public static void run(Processor route, Exchange exchange, Flow flow, FlowTransaction transaction)
            throws Exception {
        exchange.setProperty(TRANSACTION, transaction);
        exchange.setProperty(OWNER, flow);
        route.process(exchange);
        if (exchange.getException() != null) {
            throw exchange.getException();
        } else if (exchange.isRollbackOnly() || exchange.isRollbackOnlyLast()) {
            throw new IllegalStateException("The route asked for a rollback");
        }
    }

    public static boolean isCountedBy(Exchange exchange, Flow flow) {
        return flow.equals(exchange.getProperty(OWNER));
    }

    /** What {@link #exchangeOf} put in. */
    public static FlowMessage received(Exchange exchange) {
        return Objects.requireNonNullElse(
                exchange.getProperty(RECEIVED, FlowMessage.class), new FlowMessage(Map.of(), null));
    }

    static @Nullable FlowTransaction transactionOf(Exchange exchange) {
        return exchange.getProperty(TRANSACTION, FlowTransaction.class);
    }

    static void noteSent(Exchange exchange) {
        exchange.setProperty(LAST_SENT, exchange.getMessage().getBody());
    }

    /** Whether the route has set a body since it began or last sent one. */
    @SuppressWarnings("ReferenceEquality") // An equal body that was set anew is the route's own.
    public static boolean hasNewBody(Exchange exchange) {
        Object body = exchange.getMessage().getBody();
        return body != exchange.getProperty(LAST_SENT)
                && body != received(exchange).body();
    }

    public static FlowMessage messageOf(Exchange exchange) throws IOException {
        Map<String, @Nullable Object> original = received(exchange).headers();
        Map<String, @Nullable Object> headers = new LinkedHashMap<>();
        exchange.getMessage().getHeaders().forEach((name, value) -> {
            if (original.containsKey(name) && Objects.deepEquals(value, original.get(name))) {
                headers.put(name, value);
            } else if (!FlowMessage.steersCamel(name)
                    && !OF_A_CALL.matcher(name).matches()) {
                headers.put(name, header(value));
            }
        });
        return new FlowMessage(headers, bodyOf(exchange));
    }

    /** As {@link FlowMessage#body} has it. */
    public static @Nullable Object bodyOf(Exchange exchange) throws IOException {
        Object body = exchange.getMessage().getBody();
        if (body == null || body instanceof String || body instanceof byte[] || body instanceof Body) {
            return body;
        } else if (body instanceof Map || body instanceof List) {
            return json(body);
        } else if (body instanceof File
                || body instanceof WrappedFile
                || body instanceof InputStream
                || body instanceof StreamCache) {
            return streamed(exchange);
        }
        return exchange.getMessage().getBody(String.class);
    }

    private static Object streamed(Exchange exchange) throws IOException {
        try (InputStream in = Objects.requireNonNull(exchange.getMessage().getBody(InputStream.class))) {
            byte[] bytes = in.readNBytes(FlowMessage.MAX_BODY_BYTES + 1);
            if (bytes.length > FlowMessage.MAX_BODY_BYTES) {
                throw FlowMessage.tooLarge();
            }
            return TextBodies.isText(null, bytes) ? new String(bytes, UTF_8) : bytes;
        }
    }

    private static @Nullable Object header(@Nullable Object value) {
        if (value == null
                || value instanceof String
                || value instanceof Boolean
                || value instanceof Integer
                || value instanceof Long
                || value instanceof Double
                || value instanceof Float
                || value instanceof Short
                || value instanceof Byte
                || value instanceof byte[]) {
            return value;
        } else if (value instanceof Node node) {
            return node.getTextContent();
        } else if (value instanceof NodeList nodes) {
            return IntStream.range(0, nodes.getLength())
                    .mapToObj(i -> nodes.item(i).getTextContent())
                    .collect(Collectors.joining());
        } else if (value instanceof List<?> values && values.size() <= 1) {
            return values.isEmpty() ? null : header(values.get(0));
        }
        return value instanceof Map || value instanceof List ? json(value) : value.toString();
    }

    private static String json(Object value) {
        try {
            return JSON.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(
                    "A " + value.getClass().getSimpleName() + " cannot be written as JSON", e);
        }
    }
}
