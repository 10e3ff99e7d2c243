package io.waybill.trace.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One message in one backlog. A topic message has one for each subscription.
 *
 * @param destination where it is or was last, such as {@code queue://orders}
 * @param subscription {@code clientId:name} for a durable subscription, the client id for another; null on a queue
 * @param state {@code waiting}, {@code in-flight}, {@code consumed}, {@code dead-lettered} or {@code gone}
 * @param explanation one sentence: where it is, why, and what would move it
 * @param events oldest first
 */
public record FoundMessage(
        String id,
        String destination,
        @Nullable String subscription,
        String broker,
        @Nullable String correlationId,
        @Nullable String group,
        String state,
        String reason,
        String explanation,
        List<TraceEvent> events) {}
