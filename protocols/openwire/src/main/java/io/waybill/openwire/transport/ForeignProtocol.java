package io.waybill.openwire.transport;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Recognises a client that has the wrong port, so that the log can say so. */
final class ForeignProtocol {

    private static final int TLS_HANDSHAKE_RECORD = 0x1603;

    private ForeignProtocol() {}

    /** Why a connection that began with these four bytes is being closed. */
    static String explain(int firstBytes) {
        String text =
                new String(ByteBuffer.allocate(Integer.BYTES).putInt(firstBytes).array(), StandardCharsets.ISO_8859_1);
        String protocol = switch (text) {
            case "GET ", "POST", "PUT ", "HEAD", "DELE", "OPTI", "PATC", "PRI " -> "HTTP";
            case "CONN", "STOM" -> "STOMP";
            case "AMQP" -> "AMQP";
            case "SSH-" -> "SSH";
            default -> firstBytes >>> 16 == TLS_HANDSHAKE_RECORD ? "TLS" : "";
        };
        return protocol.isEmpty()
                ? "its first bytes (%08x) are not OpenWire".formatted(firstBytes)
                : "it looks like " + protocol + ", and this port speaks OpenWire";
    }
}
