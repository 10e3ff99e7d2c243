package io.waybill.openwire.codec;

/** Names the transaction that a send or an acknowledgement belongs to. */
public sealed interface TransactionId {

    record Local(String connection, long value) implements TransactionId {

        @Override
        public String toString() {
            return "TX:" + connection + ":" + value;
        }
    }

    /** An X/Open branch. Both parts are in hexadecimal, so that equal ids are equal records. */
    record Xa(int format, String globalId, String branch) implements TransactionId {}
}
