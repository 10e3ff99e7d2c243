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
    record Xa(int format, String globalId, String branch) implements TransactionId {
        /** The reverse of {@link #toString}. */
        public static Xa parse(String name) {
            String[] parts = name.split(":", -1);
            return new Xa(Integer.parseInt(parts[0]), parts[1], parts[2]);
        }

        /** The branch's name in the store, and for operators. */
        @Override
        public String toString() {
            return format + ":" + globalId + ":" + branch;
        }
    }
}
