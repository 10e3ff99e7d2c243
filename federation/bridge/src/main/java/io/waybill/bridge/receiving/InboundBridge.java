package io.waybill.bridge.receiving;

import io.waybill.bridge.link.NetworkTopology;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.api.Session;
import io.waybill.core.engine.api.SessionListener;
import io.waybill.openwire.codec.Command;
import io.waybill.openwire.codec.PeerFrame;
import org.jspecify.annotations.Nullable;

/**
 * The half of a bridge that receives. It is a client of this broker, which only sends.
 *
 * <p>{@link DemandAdvertiser} tells the peer of this broker's consumers, {@link InboundMessages} stores what comes, and for a
 * Waybill broker {@link TransferReceiver} answers for its transfers.
 */
public final class InboundBridge implements SessionListener {

    private final PeerLink link;
    private final NetworkTopology topology;
    private final boolean listsDurables;
    private final Session client;
    private final InboundMessages inbound;
    private final @Nullable TransferReceiver transferReceiver;
    private @Nullable DemandAdvertiser advertiser;

    /** With {@code listsDurables}, the peer is told of offline subscribers too. */
    public InboundBridge(PeerLink link, NetworkTopology topology, boolean listsDurables) throws Refusal {
        this.link = link;
        this.topology = topology;
        this.listsDurables = listsDurables;
        client = link.connect(
                link.local.newConnectionId(), PeerLink.receiverClientId(link.connector(), link.peer.name()), this);
        inbound = new InboundMessages(link, client);
        transferReceiver = link.peer.isWaybill() ? new TransferReceiver(link, client, inbound, topology) : null;
    }

    /** Returns false for a frame that is not meant for this half. */
    public boolean handle(PeerFrame frame) {
        if (frame instanceof PeerFrame.Forward forward) {
            inbound.take(forward);
        } else if (frame instanceof PeerFrame.Forget forget && transferReceiver != null) {
            transferReceiver.forget(forget.transfers());
        } else if (frame instanceof PeerFrame.Inquiry inquiry && transferReceiver != null) {
            transferReceiver.answer(inquiry);
        } else if (frame instanceof PeerFrame.ClientCommand ordinary
                && ordinary.request().command() instanceof Command.ConsumerInfo watcher
                && advertiser == null) {
            advertiser = new DemandAdvertiser(link, watcher, topology);
            advertiser.start(listsDurables);
        } else {
            return false;
        }
        return true;
    }

    /** A run of frames has been handled. */
    public void endOfFrames() {
        inbound.confirm();
    }

    public void close() {
        if (advertiser != null) {
            link.run(advertiser::close);
        }
        if (transferReceiver != null) {
            link.run(transferReceiver::close);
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
        inbound.logKeepsUp(on);
    }

    @Override
    public void disconnect(String reason) {
        link.fail(reason);
    }
}
