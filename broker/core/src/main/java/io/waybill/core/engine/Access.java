package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Reason;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Asks a client's rights, and refuses in ActiveMQ Classic's words. */
final class Access {

    private Access() {}

    static boolean mayRead(Client client, Destination destination) {
        return client.info.rights().allows(Rights.Right.READ, SystemQueues.governing(destination));
    }

    static boolean mayWriteToAll(Client client, Destination destination) {
        return destination.parts().stream()
                .allMatch(part -> client.info.rights().allows(Rights.Right.WRITE, part));
    }

    static void checkMayRead(Client client, Destination destination) throws Refusal {
        require(client, Rights.Right.READ, "read from", SystemQueues.governing(destination));
    }

    static void checkMayWrite(Client client, Destination destination) throws Refusal {
        require(client, Rights.Right.WRITE, "write to", destination);
    }

    /**
     * Refuses at a pause, and without the right to write if it {@code needsRight}.
     *
     * @param sentTo what the client named, from which the configuration may have led to {@code destination}
     */
    static void checkMaySend(Client client, Destination sentTo, Destination destination, boolean needsRight)
            throws Refusal {
        if (needsRight && !client.info.rights().allows(Rights.Right.WRITE, destination)) {
            throw denied(client, "write to", nameFor(client, sentTo, destination), destination);
        }
        if (client.engine.state.destinations().isSendPaused(destination)) {
            String why = "Sending to " + nameFor(client, sentTo, destination) + " is paused by an operator";
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, why, Reason.SEND_PAUSED, destination);
        }
    }

    /** What a sender is told of a destination on its message's way. */
    static String nameFor(Client client, Destination sentTo, Destination reached) {
        return sentTo.parts().contains(reached) || mayRead(client, reached)
                ? reached.toString()
                : "a destination that " + sentTo + " leads to";
    }

    /** Whoever names another's client id must not learn from the refusal what that subscribes to. */
    static void checkMayEnd(Client client, BacklogDefinition subscription) throws Refusal {
        for (Destination topic : subscription.destination().parts()) {
            if (!mayRead(client, topic)) {
                throw denied(client, "read from", "the topic of the subscription " + subscription.name(), topic);
            }
        }
    }

    /** An advisory tells of a connection or of a destination, whatever the rights on its own topic are. */
    static boolean mayHear(Client client, Advisory advisory) {
        if (advisory instanceof Advisory.Connected opened) {
            return mayActFor(client, opened.client().user());
        } else if (advisory instanceof Advisory.Disconnected closed) {
            return mayActFor(client, closed.client().user());
        }
        Destination subject = AdvisoryTopics.subject(advisory);
        // The stock client sends only to temporary destinations that it has been told of.
        boolean ofDestination =
                advisory instanceof Advisory.DestinationAdded || advisory instanceof Advisory.DestinationRemoved;
        return (ofDestination && subject.isTemporary()) || mayRead(client, subject);
    }

    /** The first use of a destination creates it. */
    static void checkMayUse(Client client, Destination destination) throws Refusal {
        if (!client.info.rights().allows(Rights.Right.ADMIN, destination) && client.engine.catalog.isNew(destination)) {
            checkMayCreate(client, destination);
        }
    }

    static void checkMayCreate(Client client, Destination destination) throws Refusal {
        require(client, Rights.Right.ADMIN, "create", destination);
    }

    static void checkMayRemove(Client client, Destination destination) throws Refusal {
        require(client, Rights.Right.ADMIN, "remove", destination);
    }

    static void checkMayRelay(Client client, Destination destination) throws Refusal {
        if (!client.info.rights().mayRelay()) {
            throw denied(client, "relay messages to", destination);
        }
        checkMayWrite(client, destination);
    }

    /** Whether it is that user's own, or is an operator. */
    static boolean mayActFor(Client client, @Nullable String user) {
        return Objects.equals(user, client.info.user()) || client.info.rights().isOperator();
    }

    private static void require(Client client, Rights.Right right, String verb, Destination destination)
            throws Refusal {
        if (!client.info.rights().allows(right, destination)) {
            throw denied(client, verb, destination);
        }
    }

    private static Refusal denied(Client client, String verb, Destination destination) {
        return denied(client, verb, destination.toString(), destination);
    }

    private static Refusal denied(Client client, String verb, String named, Destination destination) {
        String why = "User " + client.info.user() + " is not authorized to " + verb + ": " + named;
        return new Refusal(Refusal.Kind.DENIED, why, Reason.DENIED, destination);
    }
}
