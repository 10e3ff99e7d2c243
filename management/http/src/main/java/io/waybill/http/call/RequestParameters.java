package io.waybill.http.call;

import io.waybill.core.message.Destination;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Named texts from a request, such as its query. One that cannot be read is a {@link Problem} that names it. */
public record RequestParameters(Map<String, String> texts) {

    public Set<String> names() {
        return Collections.unmodifiableSet(texts.keySet());
    }

    public @Nullable String text(String name) {
        return texts.get(name);
    }

    public @Nullable String text(String name, int maxChars) {
        String text = texts.get(name);
        if (text != null && text.length() > maxChars) {
            throw Problem.badRequest(name + " may have at most " + maxChars + " characters.");
        }
        return text;
    }

    public String required(String name) {
        String text = texts.get(name);
        if (text == null) {
            throw Problem.badRequest(name + " is required.");
        }
        return text;
    }

    public long number(String name, long min, long max, long otherwise) {
        String text = texts.get(name);
        if (text == null) {
            return otherwise;
        }
        String range = max == Long.MAX_VALUE ? "of at least " + min : "from " + min + " to " + max;
        try {
            long number = Long.parseLong(text);
            if (number < min || number > max) {
                throw mustBe(name, "a whole number " + range);
            }
            return number;
        } catch (NumberFormatException e) {
            throw mustBe(name, "a whole number " + range);
        }
    }

    public int smallNumber(String name, int min, int max, int otherwise) {
        return (int) number(name, min, max, otherwise);
    }

    /** Whether it is {@code special}. If it is absent, it is taken to be {@code usual}. */
    public boolean is(String name, String special, String usual) {
        String text = texts.getOrDefault(name, usual);
        if (!text.equalsIgnoreCase(special) && !text.equalsIgnoreCase(usual)) {
            throw mustBe(name, usual + " or " + special);
        }
        return text.equalsIgnoreCase(special);
    }

    public <E extends Enum<E>> @Nullable E word(String name, E[] choices) {
        String text = texts.get(name);
        if (text == null) {
            return null;
        }
        for (E choice : choices) {
            if (JsonFields.word(choice).equals(text)) {
                return choice;
            }
        }
        throw mustBe(
                name, Arrays.stream(choices).map(JsonFields::word).collect(Collectors.joining(", ", "one of ", "")));
    }

    public long timeMs(String name, long otherwise) {
        String text = texts.get(name);
        try {
            return text == null ? otherwise : Instant.parse(text).toEpochMilli();
        } catch (DateTimeException | ArithmeticException e) {
            throw mustBe(name, "a time such as 2030-01-31T09:00:00Z");
        }
    }

    public @Nullable Destination destination(String name) {
        return texts.containsKey(name) ? requiredDestination(name) : null;
    }

    /** A name without a scheme is a queue's. */
    public Destination requiredDestination(String name) {
        return Destination.parse(required(name), Destination.Kind.QUEUE);
    }

    private Problem mustBe(String name, String expected) {
        return Problem.badRequest(name + " must be " + expected + ", and is '" + texts.get(name) + "'.");
    }
}
