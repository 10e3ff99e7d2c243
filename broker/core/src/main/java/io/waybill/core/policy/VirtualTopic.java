package io.waybill.core.policy;

import io.waybill.core.message.Destination;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Topics whose messages are also copied to each existing queue named prefix, topic, postfix.
 *
 * @param prefix may hold wildcards, as {@code Consumer.*.} does
 * @param selectorAware whether a queue gets only what one of its present consumers selects
 * @param remembersSelectors whether its past consumers count too
 */
public record VirtualTopic(
        DestinationPattern topics, String prefix, String postfix, boolean selectorAware, boolean remembersSelectors) {

    public static final VirtualTopic DEFAULT =
            new VirtualTopic(DestinationPattern.parse("VirtualTopic.>"), "Consumer.*.", "", false, false);

    /** The topic, or pattern of topics, whose messages that queue gets by this rule. */
    Optional<Destination> collectedBy(Destination queue) {
        if (queue.kind() != Destination.Kind.QUEUE) {
            return Optional.empty();
        }
        Matcher name =
                Pattern.compile(regexOf(prefix) + "(.+)" + regexOf(postfix)).matcher(queue.name());
        return name.matches() && topics.matches(name.group(1))
                ? Optional.of(Destination.topic(name.group(1)))
                : Optional.empty();
    }

    private static String regexOf(String affix) {
        return Stream.of(affix.split("\\.", -1))
                .map(part -> part.equals("*") ? "[^.]*" : Pattern.quote(part))
                .collect(Collectors.joining("\\."));
    }
}
