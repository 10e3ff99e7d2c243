package io.waybill.raft;

import io.waybill.store.format.Sink;
import io.waybill.store.format.Source;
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
record Card(String name, NodeId id, @Nullable UUID cluster, List<Seat> founders, boolean admitted) {

    static Card read(Source in) {
        String name = in.text();
        NodeId id = NodeId.parse(in.text());
        String cluster = in.optionalText();
        return new Card(name, id, cluster == null ? null : UUID.fromString(cluster), Seat.readAll(in), in.flag());
    }

    void write(Sink out) {
        out.text(name);
        out.text(id.toString());
        out.text(cluster == null ? null : cluster.toString());
        Seat.writeAll(out, founders);
        out.flag(admitted);
    }

    Card in(UUID chosen, List<Seat> itsFounders) {
        return new Card(name, id, chosen, itsFounders, false);
    }

    Card withFreshId() {
        return new Card(name, NodeId.fresh(id.node()), cluster, founders, false);
    }

    boolean isFounder() {
        return founders.stream().anyMatch(seat -> seat.id().equals(id));
    }

    Card withVote() {
        return new Card(name, id, cluster, founders, true);
    }
}
