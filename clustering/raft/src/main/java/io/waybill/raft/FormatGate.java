package io.waybill.raft;

import io.waybill.store.format.FileHeader;

/**
 * Decides in which format a node writes its store. Any member may have to copy any other's store, so the format rises
 * only when every member can read it.
 */
final class FormatGate {
    private FormatGate() {}

    /** The newest format that the view shows to be safe. */
    static int allowed(ClusterView view) {
        NodeStatus leader = view.leader();
        // Only a leader is sure to know every member, and one that is away may be of any release.
        if (leader != null
                && !leader.changing()
                && view.members().stream().allMatch(member -> view.at(member) != null)) {
            return readByAllThatAnswer(view);
        }
        // A member that has raised its format has heard from them all.
        int reached = view.sameCluster().stream()
                .filter(NodeStatus::hasStore)
                .mapToInt(NodeStatus::format)
                .reduce(FileHeader.FIRST_VERSION, Math::max);
        return Math.min(reached, readByAllThatAnswer(view));
    }

    static int readByAllThatAnswer(ClusterView view) {
        return view.sameCluster().stream()
                .mapToInt(NodeStatus::newestFormat)
                .reduce(FileHeader.NEWEST_VERSION, Math::min);
    }
}
