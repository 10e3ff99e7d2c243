package io.waybill.server.cli.client;

import io.waybill.config.NodeAddress;
import io.waybill.core.message.Destination;
import io.waybill.core.text.Units;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** How the words of a command are read. Each error says what would have been right. */
final class Arguments {

    static final String DEST = "orders, queue://orders or topic://prices.";

    private Arguments() {}

    /** The choice that prints as this text. Picocli's own error would also list the constants' Java names. */
    static <T> T oneOf(List<T> choices, String text) {
        return choices.stream()
                .filter(choice -> choice.toString().equals(text))
                .findFirst()
                .orElseThrow(() -> new TypeConversionException("'" + text + "' is not one of " + choices));
    }

    /** Empty unless it has a host, and no user. The text may hold a password, so no error may quote it. */
    static Optional<URI> serverUrl(String text) {
        try {
            return Optional.of(new URI(text))
                    .filter(url -> url.getHost() != null
                            && url.getUserInfo() == null
                            && url.getPort() <= NodeAddress.MAX_PORT);
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    /** An empty word is usually an unset shell variable, and must not come to mean "everything". */
    static final class Name implements ITypeConverter<String> {

        @Override
        public String convert(String text) {
            if (text.isEmpty()) {
                throw new TypeConversionException("it is empty");
            }
            return text;
        }
    }

    static final class Dest implements ITypeConverter<Destination> {

        private static final Pattern WITH_SCHEME = Pattern.compile("([\\w-]+)://(.*)", Pattern.DOTALL);

        @Override
        public Destination convert(String text) {
            Matcher parts = WITH_SCHEME.matcher(text);
            boolean bare = !parts.matches();
            String name = new Name().convert(bare ? text : parts.group(2));
            return switch (bare ? "queue" : parts.group(1)) {
                case "queue" -> Destination.queue(name);
                case "topic" -> Destination.topic(name);
                default ->
                    throw new TypeConversionException("'" + text + "' is not NAME, queue://NAME or topic://NAME");
            };
        }
    }

    static final class Queue implements ITypeConverter<Destination> {

        @Override
        public Destination convert(String text) {
            Destination destination = new Dest().convert(text);
            if (destination.isTopic()) {
                throw new TypeConversionException("'" + text + "' is not a queue");
            }
            return destination;
        }
    }

    static final class Topic implements ITypeConverter<Destination> {

        @Override
        public Destination convert(String text) {
            Destination destination = new Dest().convert(text.contains("://") ? text : "topic://" + text);
            if (!destination.isTopic()) {
                throw new TypeConversionException("'" + text + "' is not a topic");
            }
            return destination;
        }
    }

    static final class Count implements ITypeConverter<Long> {

        @Override
        public Long convert(String text) {
            if (!text.matches("[1-9]\\d{0,17}")) {
                throw new TypeConversionException("'" + text + "' is not a whole number from 1 up");
            }
            return Long.valueOf(text);
        }
    }

    /** A count that must fit one answer. */
    static final class Limit implements ITypeConverter<Long> {

        @Override
        public Long convert(String text) {
            long count = new Count().convert(text);
            if (count > ClientCommand.MAX_LISTED) {
                throw new TypeConversionException("at most " + ClientCommand.MAX_LISTED + " can be listed at once");
            }
            return count;
        }
    }

    static final class Span implements ITypeConverter<Duration> {

        /** A longer one would overflow when it is added to a time. */
        private static final long MAX_MS = Duration.ofDays(999_999_999).toMillis();

        @Override
        public Duration convert(String text) {
            long ms = Units.parseMillis(text).orElse(Long.MAX_VALUE);
            if (ms > MAX_MS) {
                throw new TypeConversionException(
                        "'" + text + "' is not a whole number with ms, s, m, h or d, such as 5s");
            }
            return Duration.ofMillis(ms);
        }
    }

    /** A time with its zone, or how long ago. */
    static final class Time implements ITypeConverter<Instant> {

        @Override
        public Instant convert(String text) {
            if (Units.parseMillis(text).isPresent()) {
                return Instant.now().minus(new Span().convert(text)).truncatedTo(ChronoUnit.MILLIS);
            }
            try {
                return OffsetDateTime.parse(text).toInstant();
            } catch (DateTimeParseException e) {
                throw new TypeConversionException(
                        "'" + text + "' is neither an age such as 15m nor a time such as 2026-03-01T09:00Z");
            }
        }
    }
}
