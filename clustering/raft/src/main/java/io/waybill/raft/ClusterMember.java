package io.waybill.raft;

import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.protocol.RaftPeer;

/** A member of the cluster, and where the others reach it. */
record ClusterMember(NodeId id, String address) {
    static ClusterMember of(RaftPeer peer) {
        return new ClusterMember(NodeId.of(peer.getId()), peer.getAddress());
    }

    static List<ClusterMember> readAll(BinaryReader in) {
        List<ClusterMember> seats = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            seats.add(new ClusterMember(NodeId.parse(in.text()), in.text()));
        }
        return seats;
    }

    static void writeAll(BinaryWriter out, List<ClusterMember> seats) {
        out.number(seats.size());
        for (ClusterMember seat : seats) {
            out.text(seat.id.toString());
            out.text(seat.address);
        }
    }

    String node() {
        return id.node();
    }

    /** Whether it is that node's, in whichever life. */
    boolean isFor(ClusterMember other) {
        return node().equals(other.node()) && address.equals(other.address);
    }

    RaftPeer toRatis() {
        return RaftPeer.newBuilder().setId(id.toRatis()).setAddress(address).build();
    }
}
