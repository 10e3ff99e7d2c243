package io.waybill.raft;

import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Who a node is.
 *
 * @param cluster drawn by the node that founded it, and null until this node has chosen one
 * @param founders the cluster's first members
 * @param admitted whether it has ever had a vote
 */
record NodeIdentity(String name, NodeId id, @Nullable UUID cluster, List<ClusterMember> founders, boolean admitted) {

    static NodeIdentity read(BinaryReader in) {
        String name = in.text();
        NodeId id = NodeId.parse(in.text());
        String cluster = in.optionalText();
        return new NodeIdentity(
                name, id, cluster == null ? null : UUID.fromString(cluster), ClusterMember.readAll(in), in.flag());
    }

    void write(BinaryWriter out) {
        out.text(name);
        out.text(id.toString());
        out.text(cluster == null ? null : cluster.toString());
        ClusterMember.writeAll(out, founders);
        out.flag(admitted);
    }

    NodeIdentity in(UUID chosen, List<ClusterMember> itsFounders) {
        return new NodeIdentity(name, id, chosen, itsFounders, false);
    }

    NodeIdentity withFreshId() {
        return new NodeIdentity(name, NodeId.fresh(id.node()), cluster, founders, false);
    }

    boolean isFounder() {
        return founders.stream().anyMatch(member -> member.id().equals(id));
    }

    NodeIdentity withVote() {
        return new NodeIdentity(name, id, cluster, founders, true);
    }
}
