package io.waybill.raft;

import io.waybill.store.format.Sink;
import io.waybill.store.format.Source;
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
record Presence(
        Card card,
        String address,
        @Nullable URI url,
        Stage stage,
        boolean single,
        long term,
        long storedIndex,
        List<Seat> seats,
        List<Seat> invited,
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

    static Presence read(Source in) {
        Card card = Card.read(in);
        String address = in.text();
        String url = in.optionalText();
        return new Presence(
                card,
                address,
                url == null ? null : URI.create(url),
                Stage.valueOf(in.text()),
                in.flag(),
                in.number(),
                in.signed(),
                Seat.readAll(in),
                Seat.readAll(in),
                in.flag());
    }

    void write(Sink out) {
        card.write(out);
        out.text(address);
        out.text(url == null ? null : url.toString());
        out.text(stage.name());
        out.flag(single);
        out.number(term);
        out.signed(storedIndex);
        Seat.writeAll(out, seats);
        Seat.writeAll(out, invited);
        out.flag(changing);
    }

    Seat seat() {
        return new Seat(card.id(), address);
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
    boolean expects(Seat other) {
        return Stream.concat(seats.stream(), invited.stream()).anyMatch(other::isFor);
    }
}
