package io.waybill.core.message;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A message's identity, chosen by its sender.
 *
 * @param producer unique among all producers, ever, such as {@code ID:host-41234-1700000000000-1:1:1:1}
 * @param sequence counts that producer's messages, across destinations
 * @param text what applications see as the id, where that is not {@code producer:sequence}
 */
public record MessageId(
        String producer, long sequence, @Nullable String text) {

    /**
     * Starts the producer of ids that the broker makes up for a client, which therefore never come again. No host name
     * has a tilde.
     */
    public static final String MINTED_PREFIX = "ID:waybill~";

    private static final String KEY_PREFIX = "ID:key-";
    private static final int KEY_DIGEST_BYTES = 16;

    public MessageId(String producer, long sequence) {
        this(producer, sequence, null);
    }

    /** The same id for the same user, key and destination, so that the broker takes a second send for a resend. */
    public static MessageId forKey(@Nullable String user, Destination destination, String idempotencyKey) {
        String owner = user == null ? "" : user.length() + "@" + user;
        return new MessageId(
                KEY_PREFIX + digestOf(owner + idempotencyKey.length() + ":" + idempotencyKey + destination) + ":0:0",
                1);
    }

    public static String digestOf(String text) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(digest, 0, KEY_DIGEST_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    public static boolean isKey(String producer) {
        return producer.startsWith(KEY_PREFIX);
    }

    /** The id without a text that is spelt as this one, or this one if there is none. */
    public MessageId parsedFromText() {
        String spelt = toString();
        int colon = spelt.lastIndexOf(':');
        try {
            MessageId parsed = new MessageId(
                    spelt.substring(0, Math.max(0, colon)), Long.parseLong(spelt, colon + 1, spelt.length(), 10));
            return parsed.toString().equals(spelt) ? parsed : this;
        } catch (NumberFormatException e) {
            return this;
        }
    }

    /** Whether both name the same message. The text takes no part, as in the clients. */
    public boolean sameMessage(MessageId other) {
        return sequence == other.sequence && producer.equals(other.producer);
    }

    @Override
    public String toString() {
        return text != null ? text : producer + ":" + sequence;
    }
}
