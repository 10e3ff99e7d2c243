package io.waybill.amqp.session;

import io.waybill.core.engine.api.Delivery;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** A message that a consumer was sent, until both sides have settled it. */
final class SentDelivery {

    final int id;
    final ConsumerLink link;
    final Delivery delivery;
    final int groupHash;
    boolean settled;

    /** Whether a transaction that is still open has its outcome. */
    boolean inTransaction;

    SentDelivery(int id, ConsumerLink link, Delivery delivery, int groupHash) {
        this.groupHash = groupHash;
        this.id = id;
        this.link = link;
        this.delivery = delivery;
    }

    /** Each link gets its own at once, since a message that fails among others is not blamed alone. */
    static void byLink(List<SentDelivery> all, BiConsumer<ConsumerLink, List<Delivery>> action) {
        Map<ConsumerLink, List<Delivery>> grouped = new LinkedHashMap<>(2);
        for (SentDelivery each : all) {
            grouped.computeIfAbsent(each.link, unused -> new ArrayList<>()).add(each.delivery);
        }
        grouped.forEach(action);
    }
}
