package io.waybill.bridge.sending;

import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.feature.home.Homes;
import io.waybill.core.home.HomeChoice;
import io.waybill.core.home.HomeReport;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.port.GroupSelector;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses what goes to the peer as its home: the groups that both brokers give it, and that it has taken over. A filter
 * that changed between two messages of a group would let the second pass the first, so after each {@link #update} its
 * route judges everything again. It passes nothing from a change of this broker's lists until then.
 */
final class HomeFilter implements GroupSelector {
    /** Judging again reads all that waits, which must have time to finish. */
    private static final int MESSAGES_JUDGED_PER_MS = 20;

    private final PeerLink link;
    private final Supplier<@Nullable HomeReport> heard;
    private @Nullable HomeReport own;
    private @Nullable HomeReport peer;
    private long notBeforeMs;

    HomeFilter(PeerLink link, Supplier<@Nullable HomeReport> heard) {
        this.link = link;
        this.heard = heard;
    }

    /** Whether the peer has reported, and is a home of any queue. */
    boolean leadsToAHome() {
        return peer != null && own != null && own.history().current().names(link.peer.name());
    }

    /** The groups that pass from that outbox. */
    @Override
    public LongPredicate groupsAt(Destination outbox) {
        Destination queue = SystemQueues.governing(outbox);
        HomeReport ours = own;
        HomeReport theirs = peer;
        Homes homes = link.local.engine().homes();
        HomeReport now = homes.own();
        if (ours == null || theirs == null || now == null || now.epoch() != ours.epoch() || !homes.isShared(queue)) {
            return groupKey -> false;
        }
        String name = queue.name();
        List<String> list = ours.homesOf(name);
        LongPredicate isPeers = groupKey -> HomeChoice.allows(list, groupKey, theirs.broker());
        return ours.history().isSettled() && theirs.history().isSettled() && list.equals(theirs.homesOf(name))
                ? isPeers
                : isPeers.and(groupKey -> theirs.obstacleTo(name, groupKey, list) == null
                        && ours.obstacleToSending(name, groupKey, theirs.broker()) == null);
    }

    @Override
    public boolean matches(Message message, int redeliveries) {
        return groupsAt(message.destination()).test(HomeChoice.groupKeyOf(message));
    }

    /** Returns whether it has changed. Unless it is {@code urgent}, it may wait with that. */
    @SuppressWarnings("ReferenceEquality") // Both are replaced when they change.
    boolean update(boolean urgent) {
        HomeReport ours = link.local.engine().homes().own();
        HomeReport theirs = heard.get();
        long nowMs = link.local.clock().elapsedMs();
        if (ours == null || (ours == own && theirs == peer) || (!urgent && nowMs < notBeforeMs)) {
            return false;
        }
        boolean changed =
                own == null || !own.sendsAs(ours) || (theirs != null && (peer == null || !peer.acceptsAs(theirs)));
        own = ours;
        peer = theirs;
        if (changed) {
            notBeforeMs = nowMs + link.local.engine().homes().waitingCount() / MESSAGES_JUDGED_PER_MS;
        }
        return changed;
    }
}
