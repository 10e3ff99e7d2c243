package io.waybill.core.engine.routing;

import io.waybill.core.engine.api.Walk;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.message.Destination;
import io.waybill.core.state.BrokerState;
import java.util.List;

/** This layer's parts, for those who build the layers above. */
public record RoutingLayer(
        RoutingRules rules,
        HomeRouter homes,
        WildcardIndex wildcards,
        TemporaryOwners temporaries,
        TopicMeters meters,
        DestinationCatalog catalog,
        SendInterceptors interceptors,
        RouteResolver resolver,
        Router router,
        MessageAppender appender) {

    public void policiesChanged(Walk walk) {
        rules.reload();
        wildcards.follow(rules.virtualTopics());
        catalog.policiesChanged(walk);
    }

    public static RoutingLayer build(
            EngineRuntime runtime,
            Dispatchers dispatchers,
            RoutingRules rules,
            List<Destination> configured,
            int maxBacklogs,
            String brokerId) {
        BrokerState state = runtime.state();
        var wildcards = new WildcardIndex(state, dispatchers, rules.virtualTopics());
        var temporaries = new TemporaryOwners();
        var meters = new TopicMeters(state.destinations());
        var catalog = new DestinationCatalog(
                runtime.journal(),
                state,
                runtime.clock(),
                runtime.events(),
                dispatchers,
                wildcards,
                rules,
                temporaries,
                meters,
                configured,
                () -> runtime.heap().allow(maxBacklogs));
        var interceptors = new SendInterceptors();
        var homes = new HomeRouter(state, runtime.journal(), rules);
        dispatchers.detourWhile(homes::mayDetour);
        var resolver = new RouteResolver(rules, homes, wildcards, catalog, temporaries, state.destinations());
        var router = new Router(dispatchers, rules, resolver, wildcards, catalog, interceptors);
        var appender = new MessageAppender(runtime, router, brokerId);
        List.of(wildcards, meters, catalog, homes).forEach(dispatchers::observe);
        return new RoutingLayer(
                rules, homes, wildcards, temporaries, meters, catalog, interceptors, resolver, router, appender);
    }
}
