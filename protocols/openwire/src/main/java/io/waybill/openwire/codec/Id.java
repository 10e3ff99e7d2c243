package io.waybill.openwire.codec;

import java.nio.charset.StandardCharsets;
import java.util.UUID;

/** The names that a client gives to what it opens. */
public sealed interface Id {

    record ConnectionId(String value) implements Id {}

    record SessionId(String connection, long value) implements Id {}

    record ConsumerId(String connection, long session, long value) implements Id {
        /** The reverse of {@link #toString}. Another protocol's name for a consumer gets an id that is its alone. */
        public static ConsumerId parse(String text) {
            ProducerId parts = ProducerId.parse(text);
            if (parts.connection().length() > StructureReader.MAX_ID_CHARS) {
                return new ConsumerId(
                        UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8))
                                .toString(),
                        0,
                        0);
            }
            return parts.isNumbered()
                    ? new ConsumerId(parts.connection(), parts.session(), parts.value())
                    : new ConsumerId(text, 0, 0);
        }

        @Override
        public String toString() {
            return connection + ":" + session + ":" + value;
        }
    }

    /**
     * A producer, with the text that stands for it in the core's message ids.
     *
     * @param text {@code connection:session:value}, or any text at all for a producer of another protocol
     */
    record ProducerId(String connection, long session, long value, String text) implements Id {

        /** As session and value, marks a name that has no such numbers, so that it comes back whole in an ack. */
        private static final long UNNUMBERED = Long.MIN_VALUE;

        public static ProducerId of(String connection, long session, long value) {
            boolean unnumbered = session == UNNUMBERED && value == UNNUMBERED;
            return new ProducerId(
                    connection, session, value, unnumbered ? connection : connection + ":" + session + ":" + value);
        }

        /** The id whose text is exactly this. */
        static ProducerId parse(String text) {
            int second = text.lastIndexOf(':');
            int first = text.lastIndexOf(':', second - 1);
            if (first >= 0) {
                ProducerId numbered = of(
                        text.substring(0, first),
                        number(text, first + 1, second),
                        number(text, second + 1, text.length()));
                if (numbered.text.equals(text)) {
                    return numbered;
                }
            }
            return of(text, UNNUMBERED, UNNUMBERED);
        }

        private static long number(String text, int start, int end) {
            try {
                return Long.parseLong(text, start, end, 10);
            } catch (NumberFormatException e) {
                return UNNUMBERED;
            }
        }

        boolean isNumbered() {
            return session != UNNUMBERED || value != UNNUMBERED;
        }
    }
}
