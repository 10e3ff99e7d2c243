package io.waybill.raft;

import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a node says of itself to whoever asks.
 *
 * @param single whether its store is still a single broker's
 * @param seats the members as it knows them or, before it has a store, as it is configured
 * @param invited those that an operator has added and that have no seat yet
 * @param changing whether a change of the seats is under way
 */
record NodeStatus(
        NodeIdentity card,
        String address,
        @Nullable URI url,
        Stage stage,
        boolean single,
        long term,
        long storedIndex,
        List<ClusterMember> seats,
        List<ClusterMember> invited,
        boolean changing) {

    /** On the wire by name. */
    enum Stage {
        /** It lacks the cluster's store. */
        UNFORMED,
        /** It is about to found a cluster, unless another node says the same. */
        FOUNDING,
        FOLLOWING,
        CAMPAIGNING,
        SERVING
    }

    static NodeStatus read(BinaryReader in) {
        NodeIdentity card = NodeIdentity.read(in);
        String address = in.text();
        String url = in.optionalText();
        return new NodeStatus(
                card,
                address,
                url == null ? null : URI.create(url),
                Stage.valueOf(in.text()),
                in.flag(),
                in.number(),
                in.signed(),
                ClusterMember.readAll(in),
                ClusterMember.readAll(in),
                in.flag());
    }

    void write(BinaryWriter out) {
        card.write(out);
        out.text(address);
        out.text(url == null ? null : url.toString());
        out.text(stage.name());
        out.flag(single);
        out.number(term);
        out.signed(storedIndex);
        ClusterMember.writeAll(out, seats);
        ClusterMember.writeAll(out, invited);
        out.flag(changing);
    }

    ClusterMember seat() {
        return new ClusterMember(card.id(), address);
    }

    String node() {
        return card.id().node();
    }

    /** Whether it has a cluster's store, and so takes part in Raft. */
    boolean hasStore() {
        return stage == Stage.FOLLOWING || stage == Stage.CAMPAIGNING || stage == Stage.SERVING;
    }

    boolean seats(NodeId id) {
        return seats.stream().anyMatch(seat -> seat.id().equals(id));
    }

    /** Whether that node has a seat here, in whichever life, or has been invited. */
    boolean expects(ClusterMember other) {
        return Stream.concat(seats.stream(), invited.stream()).anyMatch(other::isFor);
    }
}
