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
        List<ClusterMember> voters = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            voters.add(new ClusterMember(NodeId.parse(in.text()), in.text()));
        }
        return voters;
    }

    static void writeAll(BinaryWriter out, List<ClusterMember> voters) {
        out.number(voters.size());
        for (ClusterMember member : voters) {
            out.text(member.id.toString());
            out.text(member.address);
        }
    }

    String node() {
        return id.node();
    }

    /** Whether it is the same node at the same address, in whichever incarnation. */
    boolean isFor(ClusterMember other) {
        return node().equals(other.node()) && address.equals(other.address);
    }

    RaftPeer toRatis() {
        return RaftPeer.newBuilder().setId(id.toRatis()).setAddress(address).build();
    }
}
