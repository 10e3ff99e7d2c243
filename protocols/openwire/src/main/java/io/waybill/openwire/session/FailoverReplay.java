package io.waybill.openwire.session;

import io.waybill.openwire.codec.Command;
import io.waybill.openwire.codec.Command.ConnectionInfo;
import io.waybill.openwire.codec.Command.RemoveInfo;
import io.waybill.openwire.codec.Command.Send;
import io.waybill.openwire.codec.Command.TransactionInfo;
import io.waybill.openwire.codec.Id;
import java.util.concurrent.TimeUnit;

/**
 * Follows what failover repeats on a new socket: sessions, producers and consumers, and then open transactions. Nothing
 * marks the end of that, so it is taken to last until a command that failover never repeats, or a long silence.
 */
final class FailoverReplay {

    /** A link that stalls for longer in the middle of it is given up by either side. */
    private static final long MAX_SILENCE_NS = TimeUnit.SECONDS.toNanos(30);

    private final boolean reconnected;
    private boolean underWay;
    private long lastCommandNs = System.nanoTime();
    private int lastCommandId;
    private long gaps;

    FailoverReplay(ConnectionInfo info) {
        reconnected = info.faultTolerant() && info.mayReplay();
        underWay = reconnected;
    }

    /** Whether the connection had another socket before this one. */
    boolean isReconnect() {
        return reconnected;
    }

    /** Whether the command that came last may be a repeat. */
    boolean isUnderWay() {
        return underWay;
    }

    /** How often the client's numbering of its commands has jumped. One that was lost with a link leaves such a gap. */
    long gaps() {
        return gaps;
    }

    /** The client has acted on an answer from this socket, which it does only after it has repeated everything. */
    void end() {
        underWay = false;
    }

    void next(int commandId, Command command) {
        gaps += commandId == lastCommandId + 1 ? 0 : 1;
        lastCommandId = commandId;
        if (underWay) {
            long nowNs = System.nanoTime();
            underWay = mayBeRepeated(command) && nowNs - lastCommandNs < MAX_SILENCE_NS;
            lastCommandNs = nowNs;
        }
    }

    private static boolean mayBeRepeated(Command command) {
        if (command instanceof Send send) {
            return send.transaction() != null;
        } else if (command instanceof TransactionInfo info) {
            return info.step() != TransactionInfo.Step.COMMIT_ONE_PHASE;
        } else if (command instanceof RemoveInfo info) {
            return info.id() instanceof Id.ProducerId;
        }
        return !(command instanceof Command.MessageAck
                || command instanceof Command.MessagePull
                || command instanceof Command.ConsumerControl);
    }
}
