package io.waybill.monitoring;

import io.waybill.core.engine.Engine;
import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.message.Message;
import io.waybill.core.policy.BrokerLimits;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The broker that is reported on.
 *
 * @param jmxDomain what the name of each of its MBeans starts with
 * @param addresses all that it listens on
 * @param engineThread the only thread that may touch the engine
 * @param owner runs the listeners that the engine calls
 * @param canonical converts a message that is kept in its sender's format
 */
public record MonitoredBroker(
        String name,
        String version,
        Instant startedAt,
        String dataDirectory,
        BrokerLimits limits,
        String jmxDomain,
        Supplier<List<URI>> addresses,
        Engine engine,
        Executor engineThread,
        TaskOwner owner,
        OperationAudit audit,
        UnaryOperator<Message> canonical) {}
