package io.waybill.openwire.codec;

import java.util.List;

/** Gives advisory messages the data structures that ActiveMQ's clients and bridges look for. */
public final class OpenWireAdvisories {
    private OpenWireAdvisories() {}

    /** The extras of a message that reports this command. */
    public static byte[] carrying(Command structure) {
        return new Extras(null, null, List.of(), null, Extras.Structure.of(structure)).encode();
    }
}
