package io.waybill.openwire.session;

import io.waybill.core.message.MessageId;
import io.waybill.openwire.codec.WireFormat;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the ids under which one connection gets its messages.
 *
 * <p>A client with failover remembers the ids that it has had. It rejects such a message unseen, or in a transaction
 * swallows it and goes on with its old copy, in its old order. So whatever it may have had goes out under a fresh id,
 * whose text is the real one. What an application then sees depends on its client:
 *
 * <ul>
 *   <li>The Java client shows the text as JMSMessageID.
 *   <li>The .NET and C++ clients show the fresh id, so they get one only for a message that they have rejected.
 *   <li>Before wire version 10 there is no text. Those clients acknowledge a duplicate unseen, so they get a fresh id
 *       where a message would otherwise be lost.
 * </ul>
 *
 * <p>A rejection can come after the rest of the message's group was sent. The group must then start again on a new
 * socket, where every redelivery gets a fresh id, so that nothing can be rejected a second time.
 */
final class DispatchIds {

    /** One that is forgotten is rejected once more, and so is remembered again. */
    private static final int MAX_REJECTED = 10_000;

    /** The Java client puts this before any text that lacks it. */
    private static final String ID_PREFIX = "ID:";

    private static final int FIRST_VERSION_WITH_TEXT = 10;

    private final boolean filtersDuplicates;
    private final boolean reconnected;
    private final boolean showsText;
    private final boolean dropsDuplicates;
    private final boolean rejectedLateBefore;
    private final Runnable rememberLateRejection;
    private final Set<String> rejected = new LinkedHashSet<>();

    /** No other socket has it, whichever broker or node the client was connected to. */
    private @Nullable String producer;

    private long minted;
    private boolean rejectedLate;

    DispatchIds(
            WireFormat format,
            boolean filtersDuplicates,
            boolean reconnected,
            boolean rejectedLateBefore,
            Runnable rememberLateRejection) {
        this.rejectedLateBefore = rejectedLateBefore;
        this.rememberLateRejection = rememberLateRejection;
        this.filtersDuplicates = filtersDuplicates;
        this.reconnected = reconnected;
        this.showsText = format.showsIdText();
        this.dropsDuplicates = filtersDuplicates && format.version() < FIRST_VERSION_WITH_TEXT;
    }

    /** {@code isCopy} says that the consumer may get other copies of the message, under the same id. */
    MessageId choose(MessageId id, boolean redelivered, boolean isCopy) {
        boolean fresh = (!rejected.isEmpty() && rejected.remove(id.toString()))
                || (rejectedLateBefore && redelivered)
                || (dropsDuplicates && (isCopy || (redelivered && reconnected)))
                || (filtersDuplicates && (isCopy || redelivered) && isShownAsText(id));
        if (fresh) {
            producer = producer != null ? producer : MessageId.MINTED_PREFIX + UUID.randomUUID() + ":0:0";
            return new MessageId(producer, ++minted, id.toString());
        }
        return dropsDuplicates ? id : forShowing(id);
    }

    /** An id from which this client spells the same JMSMessageID as any other. */
    MessageId forShowing(MessageId id) {
        return id.text() == null || isShownAsText(id) ? id : id.parsedFromText();
    }

    /** Whether redeliveries go out under their own ids to a filter that may know them. */
    boolean mayBeRejected() {
        return reconnected && !showsText && !dropsDuplicates && !rejectedLateBefore;
    }

    /** Whether the id was made for this socket, so that no client can have had it before. */
    boolean isFresh(MessageId id) {
        return id.producer().equals(producer);
    }

    /** The message that the client got under this id is to come again under a fresh one. */
    void rejectedAsDuplicate(MessageId id) {
        if (rejected.size() == MAX_REJECTED) {
            rejected.remove(rejected.iterator().next());
        }
        rejected.add(id.toString());
    }

    void rejectedLate() {
        rejectedLate = true;
        rememberLateRejection.run();
    }

    boolean hasRejectedLate() {
        return rejectedLate;
    }

    private boolean isShownAsText(MessageId id) {
        return showsText && id.toString().startsWith(ID_PREFIX);
    }
}
