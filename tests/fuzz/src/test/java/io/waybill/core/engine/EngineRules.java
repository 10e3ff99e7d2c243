package io.waybill.core.engine;

import io.waybill.core.message.Message;
import java.time.ZoneId;

/** Gives the targets what the engine keeps to its package. */
public final class EngineRules {
    private EngineRules() {}

    public static boolean acceptsTheAddressesOf(Message message) {
        try {
            Addresses.parts(message.destination());
            Addresses.checkReplyTo(message.replyTo());
            return true;
        } catch (Refusal refused) {
            return false;
        }
    }

    public static long nextCronTime(String expression, long afterMs, ZoneId zone) {
        return Cron.parse(expression).nextAfter(afterMs, zone);
    }
}
