package io.waybill.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.config.ClusterSecret;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.apache.ratis.thirdparty.com.google.common.hash.HashFunction;
import org.apache.ratis.thirdparty.com.google.common.hash.Hashing;
import org.apache.ratis.thirdparty.io.grpc.Metadata;

/**
 * How both ends of a call show that they know the secret: each puts an HMAC of the call into its headers, which a node
 * without a secret ignores. A node with two secrets gives a proof for each, and takes either.
 */
final class HmacProofs {
    static final Metadata.Key<String> CHALLENGE = key("waybill-challenge");
    static final Metadata.Key<String> NONCE = key("waybill-nonce");

    private static final Metadata.Key<String> PROOF = key("waybill-proof");
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int RANDOM_BYTES = 16;

    /** It is part of the proof, so that a caller's cannot be sent back as the answer's. */
    enum Side {
        CALLER,
        ANSWER
    }

    /**
     * What a proof is good for.
     *
     * @param address the one that was dialled, so that whoever is there cannot pass the proof on to another node
     * @param challenge drawn by the node that answers
     * @param nonce drawn by the caller
     */
    record Call(String address, String method, String challenge, String nonce) {}

    private final List<HashFunction> keys;

    HmacProofs(ClusterSecret secret) {
        keys = secret.all().stream()
                .map(each -> Hashing.hmacSha256(each.getBytes(UTF_8)))
                .toList();
    }

    static String random() {
        byte[] bytes = new byte[RANDOM_BYTES];
        RANDOM.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    static boolean areIn(Metadata headers) {
        return headers.containsKey(PROOF);
    }

    void put(Side side, Call call, Metadata headers) {
        headers.put(PROOF, String.join(",", of(side, call)));
    }

    boolean hold(Side side, Call call, Metadata headers) {
        List<String> own = of(side, call);
        for (String given : Objects.requireNonNullElse(headers.get(PROOF), "").split(",", keys.size() + 2)) {
            if (own.stream().anyMatch(each -> MessageDigest.isEqual(each.getBytes(UTF_8), given.getBytes(UTF_8)))) {
                return true;
            }
        }
        return false;
    }

    private List<String> of(Side side, Call call) {
        // No header can hold a line break, so the parts cannot be shifted.
        String text =
                String.join("\n", "waybill 1", side.name(), call.address, call.method, call.challenge, call.nonce);
        return keys.stream().map(key -> key.hashString(text, UTF_8).toString()).toList();
    }

    private static Metadata.Key<String> key(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }
}
