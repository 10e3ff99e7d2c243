package io.waybill.config.xml;

import java.util.Locale;
import java.util.Set;

/** What becomes of an element or attribute of activemq.xml. The tables here are the whole policy. */
enum Verdict {
    /** Applied, or a mere wrapper. Its attributes and children get verdicts of their own. */
    UNDERSTOOD,
    /** Stock boilerplate, or tuning of ActiveMQ's internals. */
    NOT_NEEDED,
    /** Has no effect, which the operator is told. */
    IGNORED,
    /** Starting without it could let in clients that it keeps out. */
    GUARDS_ACCESS,
    /** Starting without it would put messages somewhere else than the operator relies on. */
    HOLDS_MESSAGES;

    private static final Set<String> UNDERSTOOD_ELEMENTS = words("""
            beans/broker broker/transportConnectors transportConnectors/transportConnector
            broker/plugins broker/shutdownHooks broker/networkConnectors broker/destinations
            broker/destinationInterceptors broker/persistenceAdapter broker/persistenceFactory
            persistenceAdapter/kahaDB kahaDB/locker
            broker/destinationPolicy destinationPolicy/policyMap policyMap/policyEntries
            policyMap/policyEntry policyEntries/policyEntry policyMap/defaultEntry defaultEntry/policyEntry
            policyEntry/deadLetterStrategy deadLetterStrategy/individualDeadLetterStrategy
            deadLetterStrategy/sharedDeadLetterStrategy sharedDeadLetterStrategy/deadLetterQueue deadLetterQueue/queue
            policyEntry/subscriptionRecoveryPolicy subscriptionRecoveryPolicy/noSubscriptionRecoveryPolicy
            subscriptionRecoveryPolicy/fixedCountSubscriptionRecoveryPolicy
            subscriptionRecoveryPolicy/fixedSizedSubscriptionRecoveryPolicy
            subscriptionRecoveryPolicy/timedSubscriptionRecoveryPolicy
            subscriptionRecoveryPolicy/lastImageSubscriptionRecoveryPolicy
            plugins/redeliveryPlugin redeliveryPlugin/redeliveryPolicyMap redeliveryPolicyMap/redeliveryPolicyMap
            redeliveryPolicyMap/redeliveryPolicyEntries redeliveryPolicyEntries/redeliveryPolicy
            redeliveryPolicyMap/defaultEntry defaultEntry/redeliveryPolicy
            policyEntry/pendingMessageLimitStrategy pendingMessageLimitStrategy/constantPendingMessageLimitStrategy
            broker/managementContext managementContext/managementContext
            broker/systemUsage systemUsage/systemUsage systemUsage/memoryUsage systemUsage/storeUsage
            systemUsage/tempUsage memoryUsage/memoryUsage storeUsage/storeUsage tempUsage/tempUsage
            """);

    /** As {@code element@attribute}, or with {@code =value} where only that value is harmless. */
    private static final Set<String> UNDERSTOOD_ATTRIBUTES = words("""
            broker@brokerName broker@dataDirectory transportConnector@uri transportConnector@name
            broker@id broker@start broker@useShutdownHook broker@destroyApplicationContextOnStop
            broker@restartAllowed broker@persistent=true broker@useJmx=false broker@advisorySupport=false
            broker@schedulerSupport=false broker@deleteAllMessagesOnStartup=false
            policyEntry@queue policyEntry@topic policyEntry@producerFlowControl=true policyEntry@memoryLimit
            individualDeadLetterStrategy@queuePrefix individualDeadLetterStrategy@queueSuffix
            individualDeadLetterStrategy@topicPrefix individualDeadLetterStrategy@topicSuffix
            individualDeadLetterStrategy@useQueueForQueueMessages=true
            individualDeadLetterStrategy@useQueueForTopicMessages=true
            individualDeadLetterStrategy@destinationPerDurableSubscriber=false
            individualDeadLetterStrategy@processExpired=true individualDeadLetterStrategy@processNonPersistent=false
            sharedDeadLetterStrategy@processExpired=true sharedDeadLetterStrategy@processNonPersistent=false
            sharedDeadLetterStrategy@deadLetterQueue queue@physicalName
            fixedCountSubscriptionRecoveryPolicy@maximumSize fixedSizedSubscriptionRecoveryPolicy@maximumSize
            fixedSizedSubscriptionRecoveryPolicy@useSharedBuffer=true timedSubscriptionRecoveryPolicy@recoverDuration
            redeliveryPlugin@fallbackToDeadLetter=true redeliveryPlugin@sendToDlqIfMaxRetriesExceeded=true
            redeliveryPolicy@queue redeliveryPolicy@topic redeliveryPolicy@maximumRedeliveries
            redeliveryPolicy@initialRedeliveryDelay redeliveryPolicy@redeliveryDelay
            redeliveryPolicy@useExponentialBackOff redeliveryPolicy@backOffMultiplier
            redeliveryPolicy@maximumRedeliveryDelay redeliveryPolicy@useCollisionAvoidance=false
            constantPendingMessageLimitStrategy@limit=1000 managementContext@createConnector=false
            memoryUsage@percentOfJvmHeap=70 storeUsage@limit=100gb storeUsage@name tempUsage@limit=50gb
            """);

    private static final Set<String> NOT_NEEDED_ELEMENTS =
            words("description pendingQueuePolicy pendingSubscriberPolicy pendingDurableSubscriberPolicy");
    private static final Set<String> STOCK_BEANS = words("SpringContextHook Log4jLogQuery");
    private static final Set<String> STOCK_IMPORTS = words("jetty.xml jetty-spring.xml");

    /** Any other plugin may be a guard, for all that can be known without running it. */
    private static final Set<String> HARMLESS_PLUGINS = words("""
            statisticsBrokerPlugin timeStampingBrokerPlugin loggingBrokerPlugin
            discardingDLQBrokerPlugin runtimeConfigurationPlugin traceBrokerPathPlugin
            connectionDotFilePlugin destinationDotFilePlugin
            """);

    private static final Set<String> LOCAL_STORES =
            words("mKahaDB levelDB memoryPersistenceAdapter shared-file-locker");
    private static final Set<String> GUARDS = words("plugins messageAuthorizationPolicy");
    private static final Set<String> STORES = words("persistenceAdapter persistenceFactory locker");

    static Verdict ofElement(Element parent, Element element) {
        String name = element.name();
        if (UNDERSTOOD_ELEMENTS.contains(parent.name() + "/" + name)) {
            return UNDERSTOOD;
        }
        if (parent.name().equals("plugins")) {
            return HARMLESS_PLUGINS.contains(name) ? IGNORED : ofUnknownPlugin(name);
        }
        if (STORES.contains(parent.name())) {
            return LOCAL_STORES.contains(name) ? IGNORED : HOLDS_MESSAGES;
        }
        if (isBoilerplate(element)) {
            return NOT_NEEDED;
        }
        // Spring can also set a property of the broker through <property name="plugins">.
        return ofUnsupported(name.equals("property") ? element.attribute("name") : name);
    }

    static Verdict ofAttribute(Element element, String attribute) {
        String key = element.name() + "@" + attribute;
        String value = element.attribute(attribute).replace(" ", "").toLowerCase(Locale.ROOT);
        if (UNDERSTOOD_ATTRIBUTES.contains(key) || UNDERSTOOD_ATTRIBUTES.contains(key + "=" + value)) {
            return UNDERSTOOD;
        }
        Verdict verdict = ofUnsupported(attribute);
        boolean tuning = element.name().equals("kahaDB") || element.name().equals("beans");
        return verdict == IGNORED && tuning ? NOT_NEEDED : verdict;
    }

    /** A guard or a JDBC store counts wherever it stands, so that a misplaced or misspelt wrapper hides nothing. */
    static Verdict insideSkipped(Element element) {
        String name = element.name();
        if (name.endsWith("AuthenticationPlugin") || name.equals("authorizationPlugin")) {
            return GUARDS_ACCESS;
        }
        return name.equals("jdbcPersistenceAdapter") ? HOLDS_MESSAGES : NOT_NEEDED;
    }

    private static Verdict ofUnknownPlugin(String name) {
        return name.equals("forcePersistencyModeBrokerPlugin") ? HOLDS_MESSAGES : GUARDS_ACCESS;
    }

    private static Verdict ofUnsupported(String name) {
        if (GUARDS.contains(name)) {
            return GUARDS_ACCESS;
        }
        return STORES.contains(name) ? HOLDS_MESSAGES : IGNORED;
    }

    private static boolean isBoilerplate(Element element) {
        return NOT_NEEDED_ELEMENTS.contains(element.name())
                || PlaceholderBean.is(element)
                || STOCK_BEANS.contains(afterLast('.', element.attribute("class")))
                || STOCK_IMPORTS.contains(afterLast('/', element.attribute("resource")));
    }

    private static String afterLast(char separator, String text) {
        return text.substring(text.lastIndexOf(separator) + 1);
    }

    private static Set<String> words(String text) {
        return Set.of(text.strip().split("\\s+", -1));
    }
}
