package io.waybill.bridge;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Names the transfers of one bridge, in both directions. Its text is stored, so it never changes.
 *
 * @param dialled whether the connector is this broker's
 * @param peerName as it was when the id was made. It only tells an operator who the peer is.
 */
record PeerTransfersId(boolean dialled, String connector, String peerId, String peerName) {

    static PeerTransfersId parse(String text) {
        String[] parts = Stream.of(text.split("/", -1))
                .map(part -> URLDecoder.decode(part, StandardCharsets.UTF_8))
                .toArray(String[]::new);
        return new PeerTransfersId(parts[0].equals("out"), parts[1], parts[2], parts[3]);
    }

    boolean isSameBridge(PeerTransfersId other) {
        return dialled == other.dialled && connector.equals(other.connector) && peerId.equals(other.peerId);
    }

    String text() {
        return Stream.of(dialled ? "out" : "in", connector, peerId, peerName)
                .map(part -> URLEncoder.encode(part, StandardCharsets.UTF_8))
                .collect(Collectors.joining("/"));
    }
}
