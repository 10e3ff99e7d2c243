package io.waybill.core.state;

import io.waybill.core.message.Destination;

/**
 * What binds an entry to another broker: its message was transferred there, or came from there.
 *
 * @param transfersId what the transfers with that broker are filed under
 * @param peer that broker's name
 * @param backlog 0 for an inbound transfer whose entry has left
 */
public record Transfer(
        Kind kind,
        String transfersId,
        String peer,
        long number,
        Destination destination,
        long groupKey,
        int backlog,
        long position) {

    /** The codes are stored, so they never change. */
    public enum Kind {
        OUTBOUND(1),
        INBOUND(2);

        private final int code;

        Kind(int code) {
            this.code = code;
        }

        public int code() {
            return code;
        }
    }

    public boolean hasEntry() {
        return backlog != 0;
    }

    Transfer withoutEntry() {
        return new Transfer(kind, transfersId, peer, number, destination, groupKey, 0, 0);
    }
}
