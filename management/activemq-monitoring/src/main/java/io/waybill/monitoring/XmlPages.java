package io.waybill.monitoring;

import io.waybill.core.message.Destination;
import io.waybill.core.status.DestinationFigures;
import io.waybill.core.status.SubscriberFigures;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** The three pages under {@code /admin/xml}. */
public final class XmlPages {

    private static final int REPLACEMENT = 0xFFFD;

    private final StringBuilder xml = new StringBuilder();

    private XmlPages() {}

    public static String queues(StatusReader reader) {
        return destinations(reader, Destination.Kind.QUEUE, "queue");
    }

    public static String topics(StatusReader reader) {
        return destinations(reader, Destination.Kind.TOPIC, "topic");
    }

    /** The durable ones. */
    public static String subscribers(StatusReader reader) {
        XmlPages page = new XmlPages().add("<subscribers>\n");
        for (SubscriberFigures each : reader.subscribers(byName(reader, Destination.Kind.TOPIC))) {
            if (each.durableName() != null) {
                page.add("<subscriber")
                        .attribute("clientId", each.clientId())
                        .attribute("subscriptionName", each.durableName())
                        .attribute("connectionId", BeanFinder.connectionOf(each))
                        .attribute("destinationName", each.destination().name())
                        .attribute("selector", Objects.requireNonNullElse(each.selector(), ""))
                        .attribute("active", each.isActive() ? "yes" : "no")
                        .add(">\n  <stats")
                        .attribute("pendingQueueSize", each.pending())
                        .attribute("dispatchedQueueSize", each.held())
                        .attribute("dispatchedCounter", each.dispatched())
                        .attribute("enqueueCounter", each.enqueued())
                        .attribute("dequeueCounter", each.dequeued())
                        .add("/>\n</subscriber>\n");
            }
        }
        return page.add("</subscribers>\n").xml.toString();
    }

    private static String destinations(StatusReader reader, Destination.Kind kind, String element) {
        XmlPages page = new XmlPages().add("<" + element + "s>\n");
        for (DestinationFigures each : reader.figures(byName(reader, kind))) {
            page.add("<" + element)
                    .attribute("name", each.destination().name())
                    .add(">\n  <stats")
                    .attribute("size", each.depth())
                    .attribute("consumerCount", each.consumers())
                    .attribute("enqueueCount", each.enqueued())
                    .attribute("dequeueCount", each.dequeued())
                    .add("/>\n</" + element + ">\n");
        }
        return page.add("</" + element + "s>\n").xml.toString();
    }

    private static List<Destination> byName(StatusReader reader, Destination.Kind kind) {
        return reader.destinations(each -> each.kind() == kind).stream()
                .sorted(Comparator.comparing(Destination::name))
                .toList();
    }

    private XmlPages add(String markup) {
        xml.append(markup);
        return this;
    }

    private XmlPages attribute(String name, Object value) {
        xml.append(' ').append(name).append("=\"");
        value.toString().codePoints().forEach(this::escape);
        return add("\"");
    }

    /** The JDK's writer lets through characters that XML cannot hold, and one such name would spoil the whole page. */
    private void escape(int character) {
        switch (character) {
            case '&' -> xml.append("&amp;");
            case '<' -> xml.append("&lt;");
            case '>' -> xml.append("&gt;");
            case '"', '\t', '\n', '\r' -> xml.append("&#").append(character).append(';');
            case 0xFFFE, 0xFFFF -> xml.appendCodePoint(REPLACEMENT);
            default -> {
                boolean allowed = character >= ' ' && Character.getType(character) != Character.SURROGATE;
                xml.appendCodePoint(allowed ? character : REPLACEMENT);
            }
        }
    }
}
