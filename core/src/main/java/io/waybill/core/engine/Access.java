package io.waybill.core.engine;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights;
import io.waybill.core.record.Reason;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Asks a client's rights, and refuses in ActiveMQ Classic's words. */
final class Access {

    private Access() {}

    static boolean mayRead(Client client, Destination destination) {
        return client.info.rights().allows(Rights.Right.READ, SystemQueues.governing(destination));
    }

    static void checkMayRead(Client client, Destination destination) throws Refusal {
        require(client, Rights.Right.READ, "read from", SystemQueues.governing(destination));
    }

    static void checkMayWrite(Client client, Destination destination) throws Refusal {
        require(client, Rights.Right.WRITE, "write to", destination);
    }

    /** Refuses at a pause, and without the right to write if it {@code needsRight}. */
    static void checkMaySend(Client client, Destination destination, boolean needsRight) throws Refusal {
        if (needsRight) {
            checkMayWrite(client, destination);
        }
        if (client.engine.state.destinations().isSendPaused(destination)) {
            String why = "Sending to " + destination + " is paused by an operator";
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, why, Reason.SEND_PAUSED, destination);
        }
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

    /** Whether it is that user's own, or has the admin right to every queue. */
    static boolean mayActFor(Client client, @Nullable String user) {
        return Objects.equals(user, client.info.user())
                || client.info.rights().allows(Rights.Right.ADMIN, Destination.queue(">"));
    }

    private static void require(Client client, Rights.Right right, String verb, Destination destination)
            throws Refusal {
        if (!client.info.rights().allows(right, destination)) {
            throw denied(client, verb, destination);
        }
    }

    private static Refusal denied(Client client, String verb, Destination destination) {
        String why = "User " + client.info.user() + " is not authorized to " + verb + ": " + destination;
        return new Refusal(Refusal.Kind.DENIED, why, Reason.DENIED, destination);
    }
}
