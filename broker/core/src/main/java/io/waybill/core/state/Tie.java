package io.waybill.core.state;

import io.waybill.core.message.Destination;

/**
 * What binds an entry to another broker: a loan to it, or the receipt for a loan from it.
 *
 * @param peer that broker's name
 * @param backlog 0 for a receipt whose entry has left
 */
public record Tie(
        Kind kind,
        String account,
        String peer,
        long number,
        Destination destination,
        long groupKey,
        int backlog,
        long position) {

    /** The codes are stored, so they never change. */
    public enum Kind {
        LOAN(1),
        RECEIPT(2);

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

    Tie withoutEntry() {
        return new Tie(kind, account, peer, number, destination, groupKey, 0, 0);
    }
}
