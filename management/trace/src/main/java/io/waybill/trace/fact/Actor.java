package io.waybill.trace.fact;

import io.waybill.core.record.LogRecord;
import org.jspecify.annotations.Nullable;

/**
 * Who caused a record: a connection, one of its consumers, an operator, or the broker.
 *
 * @param id the number by which the log knows it
 * @param name a connection's client id, {@code operator} or {@code broker}
 */
public record Actor(
        long id,
        String name,
        @Nullable String consumer,
        @Nullable String host,
        @Nullable String user) {

    public static final Actor BROKER = new Actor(LogRecord.BROKER, "broker", null, null, null);

    @Override
    public String toString() {
        String client = user == null ? name : name + " as " + user;
        return consumer == null || consumer.equals(name) ? client : client + " (consumer " + consumer + ")";
    }
}
