package io.waybill.raft;

import java.security.SecureRandom;
import org.apache.ratis.protocol.RaftPeerId;

/**
 * A node's name, and which incarnation of it this is. Raft trusts a voter to remember its log and its votes, so a node
 * that has lost its disk comes back with a new id, and gets a vote only once it has caught up.
 */
record NodeId(String node, String incarnation) {
    private static final char SEPARATOR = '_';

    static NodeId fresh(String node) {
        return new NodeId(node, Long.toUnsignedString(new SecureRandom().nextLong(), Character.MAX_RADIX));
    }

    /** Stands in for a member that was away when the cluster formed. */
    static NodeId vacant(String node) {
        return new NodeId(node, "vacant");
    }

    static NodeId parse(String text) {
        int at = text.lastIndexOf(SEPARATOR);
        if (at <= 0) {
            throw new IllegalArgumentException("a node's id is malformed");
        }
        return new NodeId(text.substring(0, at), text.substring(at + 1));
    }

    static NodeId of(RaftPeerId id) {
        return parse(id.toString());
    }

    RaftPeerId toRatis() {
        return RaftPeerId.valueOf(toString());
    }

    @Override
    public String toString() {
        return node + SEPARATOR + incarnation;
    }
}
