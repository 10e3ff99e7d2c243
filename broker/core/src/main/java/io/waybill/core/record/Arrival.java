package io.waybill.core.record;

import io.waybill.core.message.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * How a message came in from another broker.
 *
 * @param from that broker's name
 * @param deliveries how often an application may have seen it there
 * @param fansOut whether it goes where this broker's rules copy or forward it; its transfer is then done at once
 * @param seenAs stands for its id in duplicate detection; with null there is none
 * @param transfersId where to file its transfer under {@code number}, or null for none
 */
public record Arrival(
        String from,
        int deliveries,
        boolean fansOut,
        @Nullable MessageId seenAs,
        @Nullable String transfersId,
        long number) {

    public Arrival fanningOut(boolean doesNow) {
        return doesNow == fansOut ? this : new Arrival(from, deliveries, doesNow, seenAs, transfersId, number);
    }
}
