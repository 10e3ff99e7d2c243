package io.waybill.openwire.codec;

import java.util.regex.Pattern;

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
        private static final Pattern NAME = Pattern.compile("-?\\d{1,10}:[0-9a-f]*:[0-9a-f]*");

        public static boolean isName(String text) {
            return NAME.matcher(text).matches();
        }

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
