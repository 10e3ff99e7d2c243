package io.waybill.bridge.receiving;

import io.waybill.bridge.link.Link;
import io.waybill.bridge.link.Surroundings;
import io.waybill.core.engine.Client;
import io.waybill.core.engine.ClientLink;
import io.waybill.core.engine.Refusal;
import io.waybill.openwire.codec.Command;
import io.waybill.openwire.codec.PeerFrame;
import org.jspecify.annotations.Nullable;

/**
 * The half of a bridge that receives. It is a client of this broker, which only sends.
 *
 * <p>{@link Advertiser} tells the peer of this broker's consumers, {@link Arrivals} stores what comes, and for a
 * Waybill broker {@link Borrower} answers for its loans.
 */
public final class Receiver implements ClientLink {

    private final Link link;
    private final Surroundings surroundings;
    private final boolean listsDurables;
    private final Client client;
    private final Arrivals arrivals;
    private final @Nullable Borrower borrower;
    private @Nullable Advertiser advertiser;

    /** With {@code listsDurables}, the peer is told of offline subscribers too. */
    public Receiver(Link link, Surroundings surroundings, boolean listsDurables) throws Refusal {
        this.link = link;
        this.surroundings = surroundings;
        this.listsDurables = listsDurables;
        client = link.connect(Link.newConnectionId(), Link.receiverClientId(link.connector(), link.peer.name()), this);
        arrivals = new Arrivals(link, client);
        borrower = link.peer.isWaybill() ? new Borrower(link, client, arrivals, surroundings) : null;
    }

    /** Returns false for a frame that is not meant for this half. */
    public boolean handle(PeerFrame frame) {
        if (frame instanceof PeerFrame.Forward forward) {
            arrivals.take(forward);
        } else if (frame instanceof PeerFrame.Forget forget && borrower != null) {
            borrower.forget(forget.loans());
        } else if (frame instanceof PeerFrame.Inquiry inquiry && borrower != null) {
            borrower.answer(inquiry);
        } else if (frame instanceof PeerFrame.Ordinary ordinary
                && ordinary.request().command() instanceof Command.ConsumerInfo watcher
                && advertiser == null) {
            advertiser = new Advertiser(link, watcher, surroundings, listsDurables);
        } else {
            return false;
        }
        return true;
    }

    /** A run of frames has been handled. */
    public void endOfFrames() {
        arrivals.confirm();
    }

    public void close() {
        if (advertiser != null) {
            advertiser.close();
        }
        if (borrower != null) {
            borrower.close();
        }
        client.close();
        client.disconnected();
    }

    @Override
    public void flush(long messageBytes) {
        link.flush(null);
    }

    @Override
    public void reading(boolean on) {
        arrivals.logKeepsUp(on);
    }

    @Override
    public void disconnect(String reason) {
        link.fail(reason);
    }
}
