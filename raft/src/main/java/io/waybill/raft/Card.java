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
 * @param founders the first members, if this node starts from the log's first entry as one of them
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

    Card asFounder(UUID founded, List<Seat> seats) {
        return new Card(name, id, founded, seats, true);
    }

    Card asNewcomer(UUID joined, NodeId newId) {
        return new Card(name, newId, joined, List.of(), false);
    }

    Card withVote() {
        return new Card(name, id, cluster, founders, true);
    }
}
