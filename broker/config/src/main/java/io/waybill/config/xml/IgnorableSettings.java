package io.waybill.config.xml;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The settings that can be left out without a warning, and why. */
final class IgnorableSettings {

    /**
     * Under each reason, {@code parent/child} and {@code element@attribute}, the latter with {@code =value} where only
     * that value is harmless. {@code *} is any element, {@code uri} a connector's options, {@code bean} a class.
     */
    private static final String TABLE = """
            # it only names or describes something
            *@id */description transportConnector@name storeUsage@name memoryUsage@name systemUsage@name queue@name
            topic@name broker@brokerId abortSlowConsumerStrategy@name abortSlowAckConsumerStrategy@name
            # it tells Spring how to run ActiveMQ
            broker@start broker@useShutdownHook broker@destroyApplicationContextOnStop broker@restartAllowed
            broker@systemExitOnShutdown broker@systemExitOnShutdownExitCode broker@startAsync *@depends-on
            bean/SpringContextHook beans/annotation-config
            # its settings are read, to decrypt placeholders
            bean/StandardPBEStringEncryptor bean/PooledPBEStringEncryptor bean/EnvironmentStringPBEConfig
            bean/EnvironmentPBEConfig bean/SimpleStringPBEConfig bean/SimplePBEConfig
            # it only feeds ActiveMQ's log to a web console
            bean/Log4jLogQuery
            # Waybill has its own store, in the data folder
            broker@tmpDataDirectory broker@schedulerDirectory broker/tempDataStore broker/jobSchedulerStore
            broker@adjustUsageLimits broker@schedulePeriodForDiskUsageCheck broker@diskUsageCheckRegrowThreshold
            broker@cacheTempDestinations broker@schedulerDirectoryFile broker@storeOpenWireVersion
            # it tunes ActiveMQ's cursors and caches
            policyEntry/pendingQueuePolicy policyEntry/pendingSubscriberPolicy
            policyEntry/pendingDurableSubscriberPolicy policyEntry@useCache policyEntry@cursorMemoryHighWaterMark
            policyEntry@storeUsageHighWaterMark policyEntry@maxPageSize policyEntry@maxBrowsePageSize
            policyEntry@maxExpirePageSize policyEntry@lazyDispatch policyEntry@reduceMemoryFootprint
            policyEntry@queueBrowserPrefetch policyEntry@optimizeDurableTopicPrefetch
            policyEntry@minimumMessageSize policyEntry@optimizeMessageStoreInFlightLimit
            policyEntry@doOptimzeMessageStorage policyEntry@enableAudit policyEntry@maxAuditDepth
            policyEntry@maxProducersToAudit policyEntry@maxQueueAuditDepth sharedDeadLetterStrategy@enableAudit
            individualDeadLetterStrategy@maxAuditDepth individualDeadLetterStrategy@maxProducersToAudit
            sharedDeadLetterStrategy@maxAuditDepth sharedDeadLetterStrategy@maxProducersToAudit
            individualDeadLetterStrategy@enableAudit broker@splitSystemUsageForProducersConsumers
            broker@producerSystemUsagePortion broker@consumerSystemUsagePortion *@percentUsageMinDelta
            fixedSizedSubscriptionRecoveryPolicy@useSharedBuffer=true
            # it tunes ActiveMQ's threads and sockets
            broker@virtualThreadTaskRunner broker@useLoggingForShutdownErrors
            broker@dedicatedTaskRunner broker@taskRunnerPriority broker@persistenceThreadPriority
            broker@maxPurgedDestinationsPerSweep broker@networkConnectorStartAsync policyEntry@optimizedDispatch
            policyEntry@blockedProducerWarningInterval policyEntry@usePrefetchExtension
            transportConnector@disableAsyncDispatch transportConnector@enableStatusMonitor *@concurrentSend
            uri@closeAsync uri@daemon uri@backlog uri@reuseAddress uri@keepAlive uri@tcpNoDelay uri@soLinger
            uri@socketBufferSize uri@ioBufferSize uri@useQueueForAccept uri@threadName uri@stackSize
            uri@wireFormat.tightEncodingEnabled uri@wireFormat.cacheEnabled uri@wireFormat.cacheSize
            uri@wireFormat.tcpNoDelayEnabled uri@wireFormat.stackTraceEnabled uri@trace=false
            uri@maxConnectionThreadPoolSize uri@wireFormat.maxInactivityDurationInitalDelay
            # messages expire when their time is up, without a sweep
            policyEntry@expireMessagesPeriod
            # every group has its own owner, however many there are
            policyEntry/messageGroupMapFactory policyEntry@messageGroupMapFactoryType
            # a message that is sent again is stored once, and never becomes a dead letter
            policyEntry@sendDuplicateFromStoreToDLQ transportConnector@auditNetworkProducers
            # it is only for the other kind of destination
            individualDeadLetterStrategy@queuePrefix individualDeadLetterStrategy@queueSuffix
            individualDeadLetterStrategy@topicPrefix individualDeadLetterStrategy@topicSuffix
            policyEntry@queuePrefetch policyEntry@topicPrefetch policyEntry@durableTopicPrefetch
            policyEntry@allConsumersExclusiveByDefault policyEntry@consumersBeforeDispatchStarts
            policyEntry@timeBeforeDispatchStarts
            # that is how Waybill works anyway
            broker@deleteAllMessagesOnStartup=false broker@enableStatistics=true
            broker@keepDurableSubsActive=true broker@useTempMirroredQueues=false
            broker@allowTempAutoCreationOnSend=false broker@rejectDurableConsumers=false
            policyEntry@useConsumerPriority=true
            policyEntry@persistJMSRedelivered policyEntry@strictOrderDispatch=false
            *@ignoreNetworkConsumers=true abortSlowAckConsumerStrategy@ignoreIdleConsumers=true mirroredQueue@copyMessage
            virtualSelectorCacheBrokerPlugin@singleSelectorPerDestination=false
            virtualSelectorCacheBrokerPlugin@ignoreWildcardSelectors=false
            virtualSelectorCacheBrokerPlugin@persistInterval dispatchPolicy/roundRobinDispatchPolicy
            dispatchPolicy/strictOrderDispatchPolicy
            messageEvictionStrategy/oldestMessageEvictionStrategy
            individualDeadLetterStrategy@useQueueForQueueMessages=true
            individualDeadLetterStrategy@useQueueForTopicMessages=true
            individualDeadLetterStrategy@destinationPerDurableSubscriber=false
            redeliveryPlugin@fallbackToDeadLetter=true redeliveryPlugin@sendToDlqIfMaxRetriesExceeded=true
            redeliveryPolicy@useCollisionAvoidance=false timeStampingBrokerPlugin@processNetworkMessages=false
            virtualTopic@transactedSend virtualTopic@setOriginalDestination=true virtualTopic@local=false
            virtualTopic@dropOnResourceLimit=false compositeQueue@copyMessage compositeTopic@copyMessage
            transportConnector@rebalanceClusterClients=false transportConnector@updateClusterClientsOnRemove
            policyEntry@alwaysRetroactive=false policyEntry@gcWithNetworkConsumers=false
            uri@useInactivityMonitor=true uri@useKeepAlive=true
            uri@wireFormat.allowNonSaslConnections=true
            # an AMQP receiver's own credit is its prefetch, as in ActiveMQ's current releases
            uri@prefetch
            """;

    private static final Map<String, String> REASONS = parse();

    private IgnorableSettings() {}

    /** Empty if the attribute matters. */
    static Optional<String> reason(String element, String attribute, String value) {
        String key = "@" + attribute;
        String withValue = key + "=" + value.toLowerCase(Locale.ROOT);
        return first(element + key, "*" + key, element + withValue, "*" + withValue);
    }

    /** Empty if the child matters. */
    static Optional<String> reason(String parent, Element child) {
        String beanClass = child.attribute("class").replaceFirst(".*\\.", "");
        return first(parent + "/" + child.name(), "*/" + child.name(), "bean/" + beanClass);
    }

    private static Optional<String> first(String... keys) {
        return Stream.of(keys)
                .flatMap(key -> Stream.ofNullable(REASONS.get(key)))
                .findFirst();
    }

    private static Map<String, String> parse() {
        Map<String, String> reasons = new HashMap<>();
        String reason = "";
        for (String line : TABLE.lines().toList()) {
            if (line.startsWith("# ")) {
                reason = line.substring(2);
            } else {
                for (String key : line.split(" ", -1)) {
                    reasons.put(key, reason);
                }
            }
        }
        return reasons;
    }
}
