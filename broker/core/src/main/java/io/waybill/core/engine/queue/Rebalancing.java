package io.waybill.core.engine.queue;

import java.util.ArrayList;
import java.util.List;

/** Evens out sticky groups. A surplus group drains at its owner, and then goes to whoever has the fewest. */
final class Rebalancing {

    private Rebalancing() {}

    /**
     * Makes each subscriber give up what it has above its share.
     *
     * @param idleToo whether groups without messages count as surplus. They are forgotten when they are given up, which
     *     lowers everyone's share, so doing that again and again would unpin them all.
     * @return whether any group may be moving
     */
    static boolean shed(List<QueueConsumer> peers, GroupTable groups, boolean idleToo) {
        if (peers.size() < 2) {
            return false;
        }
        int total = peers.stream().mapToInt(peer -> peer.groupsOwned).sum();
        int share = (total + peers.size() - 1) / peers.size();
        boolean wanted =
                peers.stream().anyMatch(peer -> peer.groupsOwned < total / peers.size() && (idleToo || peer.hasRoom()));
        for (QueueConsumer peer : peers) {
            if (wanted && peer.groupsOwned > share) {
                shed(peer, share, groups, idleToo);
            }
        }
        return wanted;
    }

    /** Groups that can move at once go first. */
    private static void shed(QueueConsumer owner, int share, GroupTable groups, boolean idleToo) {
        List<Group> inHand = owner.groupsInHand();
        long surplus = owner.groupsOwned
                - share
                - inHand.stream().filter(group -> group.draining).count();
        List<Group> candidates = new ArrayList<>(idleToo ? owner.idle.copy() : List.of());
        owner.ready.copy().stream().filter(group -> group.unsettled == 0).forEach(candidates::add);
        inHand.stream().filter(group -> !group.draining).forEach(candidates::add);
        candidates.stream().limit(Math.max(0, surplus)).forEach(groups::drain);
    }
}
