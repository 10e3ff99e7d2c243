package io.waybill.core.engine.feature.schedule;

import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.port.Clock;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A scheduled message. Its own properties hold all that is left of its schedule.
 *
 * @param repeats how many deliveries follow the next one, or below 0 for no end
 */
record ScheduledJob(
        Message message,
        long delayMs,
        long periodMs,
        long repeats,
        @Nullable Cron cron) {

    static final String ID = "scheduledJobId";

    /** Repeats with no period all come at once. */
    static final int MAX_REPEATS_WITHOUT_PERIOD = 1000;

    private static final String PREFIX = "AMQ_SCHEDULED_";
    private static final byte[] PREFIX_BYTES = PREFIX.getBytes(StandardCharsets.US_ASCII);
    private static final String DELAY = PREFIX + "DELAY";
    private static final String PERIOD = PREFIX + "PERIOD";
    private static final String REPEAT = PREFIX + "REPEAT";
    private static final String CRON = PREFIX + "CRON";

    /** About a thousand years, so that no sum of times overflows. */
    private static final long MAX_MS = 1L << 45;

    /** As in ActiveMQ Classic, a message that has been through a scheduler is not scheduled again. */
    static boolean isAskedFor(Message message) {
        byte[] properties = message.properties();
        return PropertyMap.hasNameStartingWith(properties, PREFIX_BYTES)
                && PropertyMap.get(properties, ID) == null
                && Stream.of(DELAY, PERIOD, CRON).anyMatch(name -> PropertyMap.get(properties, name) != null);
    }

    /** Such a message is delivered as it was sent: it gains no property, and its time to live runs from the send. */
    static boolean hasOnlyADeliveryTime(Message message) {
        return message.deliveryTimeMs() != 0 && !PropertyMap.hasNameStartingWith(message.properties(), PREFIX_BYTES);
    }

    static Message identified(Message message) {
        return message.withProperties(
                PropertyMap.with(message.properties(), ID, message.id().toString()));
    }

    /** A job as {@link SchedulerManagement} lists it and finds it. */
    static Message listed(Message job) {
        return hasOnlyADeliveryTime(job) ? identified(job) : job;
    }

    /** Throws {@link IllegalArgumentException}, with words for the sender. */
    static ScheduledJob of(Message message) {
        if (message.deliveryTimeMs() > MAX_MS) {
            throw new IllegalArgumentException("its delivery time must be at most " + MAX_MS);
        }
        long delayMs = number(message, DELAY, 0);
        long periodMs = number(message, PERIOD, 0);
        long repeats = number(message, REPEAT, -1);
        if (periodMs == 0 && (repeats < 0 || repeats > MAX_REPEATS_WITHOUT_PERIOD)) {
            throw new IllegalArgumentException(
                    "more than " + MAX_REPEATS_WITHOUT_PERIOD + " repeats need an " + PERIOD);
        }
        String cron = Objects.toString(PropertyMap.get(message.properties(), CRON), "");
        try {
            return new ScheduledJob(message, delayMs, periodMs, repeats, cron.isBlank() ? null : Cron.parse(cron));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(CRON + ": " + e.getMessage(), e);
        }
    }

    /** A whole number, which over STOMP is text; 0 if the message lacks it. */
    static long number(Message message, String name, long least) {
        Object value = PropertyMap.get(message.properties(), name);
        String text = value == null ? "0" : value.toString().strip();
        long number = text.matches("-?[0-9]{1,18}") ? Long.parseLong(text) : Long.MIN_VALUE;
        if (number < least || number > MAX_MS) {
            throw new IllegalArgumentException(name + " must be a whole number from " + least + " to " + MAX_MS);
        }
        return number;
    }

    long firstDueMs(Clock clock) {
        long earliestMs = Math.max(clock.wallMs(), message.deliveryTimeMs());
        if (cron == null && message.deliveryTimeMs() > clock.wallMs()) {
            return Math.max(earliestMs, clock.wallMs() + delayMs);
        }
        long fromMs = cron == null ? earliestMs : cron.nextAfter(earliestMs, clock.zone());
        return fromMs + (delayMs > 0 ? delayMs : periodMs);
    }

    /** Whether it is delivered more than once, and so needs a new id each time. */
    boolean recurs() {
        return repeats != 0 || cron != null;
    }

    /** What consumers get. Its time to live starts now. */
    Message delivery(MessageId id, long nowMs) {
        if (hasOnlyADeliveryTime(message)) {
            return message;
        }
        byte[] properties = message.properties();
        for (String name : List.of(DELAY, PERIOD, REPEAT, CRON)) {
            properties = PropertyMap.without(properties, name);
        }
        Message plain = message.amended(id, message.destination(), message.expiresAtMs(), properties);
        boolean restarts = message.expiresAtMs() > message.timestampMs()
                && message.timestampMs() > 0
                && nowMs > message.timestampMs();
        return restarts
                ? plain.stamped(
                        nowMs,
                        nowMs + Math.min(message.expiresAtMs() - message.timestampMs(), MAX_MS),
                        message.userId())
                : plain;
    }

    /** The job that follows a delivery. */
    Message withOneRepeatLess(MessageId id) {
        byte[] properties = PropertyMap.with(message.properties(), REPEAT, repeats < 0 ? repeats : repeats - 1);
        return message.amended(id, message.destination(), message.expiresAtMs(), properties);
    }

    /** The job that a cron job with repeats starts each time. */
    Message withoutCron(MessageId id) {
        return message.amended(
                id, message.destination(), message.expiresAtMs(), PropertyMap.without(message.properties(), CRON));
    }
}
