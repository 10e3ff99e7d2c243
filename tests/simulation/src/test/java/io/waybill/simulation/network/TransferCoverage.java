package io.waybill.simulation.network;

import io.waybill.openwire.codec.PeerFrame;
import io.waybill.simulation.client.PipelineOracle;

/** Tells from the frames between two brokers what the protocol has had to cope with. Only one of them sends messages. */
public final class TransferCoverage {

    private final PipelineOracle oracle;
    private boolean recalling;

    public TransferCoverage(PipelineOracle oracle) {
        this.oracle = oracle;
    }

    public PeerFrame saw(PeerFrame frame) {
        if (frame instanceof PeerFrame.Forward) {
            oracle.count(PipelineOracle.Reached.TRANSFERRED);
        } else if (frame instanceof PeerFrame.Inquiry inquiry && inquiry.transfers().length > 0) {
            recalling = inquiry.recall();
        } else if (frame instanceof PeerFrame.Verdict verdict && verdict.returned().length > 0) {
            oracle.count(
                    recalling
                            ? PipelineOracle.Reached.TRANSFER_RECALLED
                            : PipelineOracle.Reached.TRANSFER_NEVER_ARRIVED);
        }
        return frame;
    }
}
