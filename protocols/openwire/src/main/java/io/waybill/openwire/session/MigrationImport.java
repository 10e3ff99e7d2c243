package io.waybill.openwire.session;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.MessageStamps;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Reply;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.Transaction;
import io.waybill.core.engine.feature.migration.Migrations;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.Rights;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.security.Identity;
import org.jspecify.annotations.Nullable;

/**
 * The broker's side of {@code waybill migrate}. Its messages were routed by the old broker, so each goes into one queue
 * or one durable subscription and nowhere else. A message to {@link #ADDRESS} names that backlog in its properties, and
 * holds for the sends that follow.
 */
public final class MigrationImport {

    /** The client id by which a connection says that it is a migration. */
    public static final String MIGRATION = "waybill-migrate";

    /** Nobody owns this temporary queue, so a broker that does not know it refuses rather than routes what follows. */
    public static final Destination ADDRESS = new Destination(Destination.Kind.TEMPORARY_QUEUE, "waybill.placement");

    public static final String DESTINATION = "destination";
    public static final String CLIENT_ID = "clientId";
    public static final String NAME = "name";
    public static final String SELECTOR = "selector";
    public static final String NO_LOCAL = "noLocal";

    /** With this property, a message to {@link #ADDRESS} only asks, and is refused if user ids would be replaced. */
    public static final String KEEPS_USER_IDS = "keepsUserIds";

    /** With this property, the sends that follow are scheduled for that UTC time, each for its own destination. */
    public static final String DUE_AT = "dueAtMs";

    /** A dead letter travels with this property, which names where it came from and is not stored. */
    public static final String DEAD_LETTER_OF = "waybill.deadLetterOf";

    private final Migrations migrations;
    private final Session client;
    private final ClientInfo mover;
    private @Nullable BacklogDefinition backlog;
    private long dueAtMs;

    MigrationImport(Migrations migrations, Session client, ClientInfo mover) {
        this.migrations = migrations;
        this.client = client;
        this.mover = mover;
    }

    /** Its messages pass over routing and limits, which only an operator's or a named relay's may. */
    static Rights rightsOf(Identity identity) throws Refusal {
        return identity.relayRights()
                .filter(rights -> rights.isOperator() || rights.vouchesForSenders())
                .orElseThrow(
                        () -> new Refusal(
                                Refusal.Kind.DENIED,
                                "User " + identity.user()
                                        + " is not authorized to relay messages, as a migration does: it is in no group of security.relay"));
    }

    void send(Message message, @Nullable Transaction transaction, Reply reply) throws Refusal {
        if (message.destination().equals(ADDRESS) && PropertyMap.get(message.properties(), KEEPS_USER_IDS) != null) {
            if (!mover.rights().vouchesForSenders()) {
                throw new Refusal(Refusal.Kind.DENIED, "This user is in no group of security.relay");
            }
            client.answer(reply);
        } else if (message.destination().equals(ADDRESS)) {
            backlog = null;
            dueAtMs = PropertyMap.get(message.properties(), DUE_AT) instanceof Long time ? time : 0;
            if (dueAtMs <= 0) {
                BacklogDefinition named = definition(message.properties());
                migrations.provide(client, named);
                backlog = named;
            }
            client.answer(reply);
        } else if (dueAtMs > 0 && transaction != null) {
            migrations.schedule(client, withSender(message), dueAtMs, transaction, reply);
        } else if (backlog != null && transaction != null) {
            String origin = text(message.properties(), DEAD_LETTER_OF);
            Message placed = origin == null
                    ? message
                    : message.withProperties(PropertyMap.without(message.properties(), DEAD_LETTER_OF));
            migrations.place(client, withSender(placed), backlog, origin(origin), transaction, reply);
        } else {
            String why = "The client id " + MIGRATION + " is reserved for 'waybill migrate'";
            if (transaction != null) {
                transaction.doom(why);
            }
            throw new Refusal(Refusal.Kind.NOT_ALLOWED, why);
        }
    }

    private Message withSender(Message message) {
        return mover.rights().vouchesForSenders() ? message : MessageStamps.withSender(message, mover);
    }

    /** A redrive makes the queue that it is given, so that must be one that a client could send to. */
    private static @Nullable Destination origin(@Nullable String name) {
        return name == null
                ? null
                : Destination.parse(name)
                        .filter(it -> !it.isComposite() && !it.hasWildcard() && !SystemQueues.includes(it))
                        .orElse(null);
    }

    private static BacklogDefinition definition(byte[] properties) throws Refusal {
        String destination = text(properties, DESTINATION);
        String clientId = text(properties, CLIENT_ID);
        String name = text(properties, NAME);
        if (destination == null || destination.isBlank() || (clientId == null) != (name == null)) {
            throw new Refusal(Refusal.Kind.INVALID_DESTINATION, "A placement names a queue or a durable subscription");
        }
        if (clientId == null) {
            return BacklogDefinition.queue(Destination.queue(destination));
        }
        String selector = text(properties, SELECTOR);
        return new BacklogDefinition(
                Destination.topic(destination),
                clientId,
                name,
                selector == null || selector.isBlank() ? null : selector,
                Boolean.TRUE.equals(PropertyMap.get(properties, NO_LOCAL)));
    }

    private static @Nullable String text(byte[] properties, String name) {
        return PropertyMap.get(properties, name) instanceof String text ? text : null;
    }
}
