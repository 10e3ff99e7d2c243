package io.waybill.amqp.codec;

import io.waybill.amqpmessage.AmqpAddresses;
import io.waybill.core.message.Destination;
import io.waybill.transport.DestinationOptions;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.Terminus;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/** What the sources and targets of links mean, as the JMS mapping of AMQP has it. */
public final class Termini {

    private static final Map<Destination.Kind, Symbol> CAPABILITIES = new EnumMap<>(Map.of(
            Destination.Kind.QUEUE, Symbol.valueOf("queue"),
            Destination.Kind.TOPIC, Symbol.valueOf("topic"),
            Destination.Kind.TEMPORARY_QUEUE, Symbol.valueOf("temporary-queue"),
            Destination.Kind.TEMPORARY_TOPIC, Symbol.valueOf("temporary-topic")));

    private final String temporaryPrefix;
    private long temporaries;

    /** The prefix starts the names of this connection's temporary destinations. */
    Termini(String temporaryPrefix) {
        this.temporaryPrefix = temporaryPrefix;
    }

    public static boolean has(Symbol @Nullable [] capabilities, Symbol wanted) {
        return capabilities != null && Arrays.asList(capabilities).contains(wanted);
    }

    public static Symbol capability(Destination destination) {
        return Objects.requireNonNull(CAPABILITIES.get(destination.kind()));
    }

    /** The broker's end of the link. A dynamic one gets a new name. */
    @Nullable
    Destination node(Attach attach) {
        if (attach.getRole() == Role.RECEIVER) {
            Source source = attach.getSource();
            return source == null ? null : node(source.getAddress(), source.isDynamic(), source.getCapabilities());
        }
        return attach.<Terminus>getTarget() instanceof Target target
                ? node(target.getAddress(), target.isDynamic(), target.getCapabilities())
                : null;
    }

    private @Nullable Destination node(@Nullable String address, boolean dynamic, Symbol @Nullable [] capabilities) {
        Destination.Kind kind = CAPABILITIES.entrySet().stream()
                .filter(each -> has(capabilities, each.getValue()))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(Destination.Kind.QUEUE);
        if (dynamic) {
            boolean topic = kind == Destination.Kind.TOPIC || kind == Destination.Kind.TEMPORARY_TOPIC;
            return new Destination(
                    topic ? Destination.Kind.TEMPORARY_TOPIC : Destination.Kind.TEMPORARY_QUEUE,
                    temporaryPrefix + ":" + ++temporaries);
        }
        return address == null || address.isEmpty()
                ? null
                : AmqpAddresses.parse(DestinationOptions.withoutOptions(address), kind);
    }
}
