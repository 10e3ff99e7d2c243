package io.waybill.core.engine.routing;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.Rights;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.record.Reason;
import io.waybill.core.state.Destinations;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Asks a client's rights, and refuses in ActiveMQ Classic's words. */
public final class Access {

    private Access() {}

    public static boolean mayRead(ClientInfo client, Destination destination) {
        return client.rights().allows(Rights.Right.READ, SystemQueues.governing(destination));
    }

    public static boolean mayWriteToAll(ClientInfo client, Destination destination) {
        return destination.parts().stream().allMatch(part -> client.rights().allows(Rights.Right.WRITE, part));
    }

    public static void checkMayRead(ClientInfo client, Destination destination) throws Refusal {
        require(client, Rights.Right.READ, "read from", SystemQueues.governing(destination));
    }

    public static void checkMayWrite(ClientInfo client, Destination destination) throws Refusal {
        require(client, Rights.Right.WRITE, "write to", destination);
    }

    /**
     * Refuses at a pause, and without the right to write if it {@code needsRight}.
     *
     * @param sentTo what the client named, from which the configuration may have led to {@code destination}
     */
    static void checkMaySend(
            ClientInfo client, Destination sentTo, Destination destination, boolean needsRight, Destinations switches)
            throws Refusal {
        if (needsRight && !client.rights().allows(Rights.Right.WRITE, destination)) {
            throw denied(client, "write to", nameFor(client, sentTo, destination), destination);
        }
        if (switches.isSendPaused(destination)) {
            String why = "Sending to " + nameFor(client, sentTo, destination) + " is paused by an operator";
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, why, Reason.SEND_PAUSED, destination);
        }
    }

    /** What a sender is told of a destination on its message's way. */
    static String nameFor(ClientInfo client, Destination sentTo, Destination reached) {
        return sentTo.parts().contains(reached) || mayRead(client, reached)
                ? reached.toString()
                : "a destination that " + sentTo + " leads to";
    }

    /** Whoever names another's client id must not learn from the refusal what that subscribes to. */
    public static void checkMayEnd(ClientInfo client, BacklogDefinition subscription) throws Refusal {
        for (Destination topic : subscription.destination().parts()) {
            if (!mayRead(client, topic)) {
                throw denied(client, "read from", "the topic of the subscription " + subscription.name(), topic);
            }
        }
    }

    public static void checkMayCreate(ClientInfo client, Destination destination) throws Refusal {
        require(client, Rights.Right.ADMIN, "create", destination);
    }

    public static void checkMayRemove(ClientInfo client, Destination destination) throws Refusal {
        require(client, Rights.Right.ADMIN, "remove", destination);
    }

    public static void checkMayRelay(ClientInfo client, Destination destination) throws Refusal {
        if (!client.rights().mayRelay()) {
            throw denied(client, "relay messages to", destination);
        }
        checkMayWrite(client, destination);
    }

    /** Whether it is that user's own, or is an operator. */
    public static boolean mayActFor(ClientInfo client, @Nullable String user) {
        return Objects.equals(user, client.user()) || client.rights().isOperator();
    }

    private static void require(ClientInfo client, Rights.Right right, String verb, Destination destination)
            throws Refusal {
        if (!client.rights().allows(right, destination)) {
            throw denied(client, verb, destination);
        }
    }

    private static Refusal denied(ClientInfo client, String verb, Destination destination) {
        return denied(client, verb, destination.toString(), destination);
    }

    private static Refusal denied(ClientInfo client, String verb, String named, Destination destination) {
        String why = "User " + client.user() + " is not authorized to " + verb + ": " + named;
        return new Refusal(Refusal.Kind.DENIED, why, Reason.DENIED, destination);
    }
}
