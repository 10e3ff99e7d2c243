package io.waybill.raft;

import io.waybill.store.format.Sink;
import io.waybill.store.format.Source;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.protocol.RaftPeer;

/** A member of the cluster, and where the others reach it. */
record Seat(NodeId id, String address) {
    static Seat of(RaftPeer peer) {
        return new Seat(NodeId.of(peer.getId()), peer.getAddress());
    }

    static List<Seat> readAll(Source in) {
        List<Seat> seats = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            seats.add(new Seat(NodeId.parse(in.text()), in.text()));
        }
        return seats;
    }

    static void writeAll(Sink out, List<Seat> seats) {
        out.number(seats.size());
        for (Seat seat : seats) {
            out.text(seat.id.toString());
            out.text(seat.address);
        }
    }

    String node() {
        return id.node();
    }

    /** Whether it is that node's, in whichever life. */
    boolean isFor(Seat other) {
        return node().equals(other.node()) && address.equals(other.address);
    }

    RaftPeer toRatis() {
        return RaftPeer.newBuilder().setId(id.toRatis()).setAddress(address).build();
    }
}
