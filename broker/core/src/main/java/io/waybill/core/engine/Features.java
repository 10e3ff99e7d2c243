package io.waybill.core.engine;

import io.waybill.core.engine.api.TaskOwner;
import io.waybill.core.engine.api.Walk;
import io.waybill.core.engine.feature.advisory.Advisories;
import io.waybill.core.engine.feature.home.Homes;
import io.waybill.core.engine.feature.mediation.Mediations;
import io.waybill.core.engine.feature.migration.Migrations;
import io.waybill.core.engine.feature.quarantine.Quarantine;
import io.waybill.core.engine.feature.retention.KeptMessages;
import io.waybill.core.engine.feature.retention.OfflineSubscriptions;
import io.waybill.core.engine.feature.retention.TopicHistories;
import io.waybill.core.engine.feature.schedule.Scheduler;
import io.waybill.core.engine.feature.schedule.SchedulerManagement;
import io.waybill.core.engine.feature.selectors.RememberedSelectors;
import io.waybill.core.engine.feature.service.Services;
import io.waybill.core.engine.feature.table.KeyedBacklogs;
import io.waybill.core.engine.feature.table.RetainedMessages;
import io.waybill.core.engine.feature.table.Tables;
import io.waybill.core.engine.feature.transfer.Transfers;
import io.waybill.core.engine.feature.xa.XaBranches;
import io.waybill.core.engine.queue.Dispatchers;
import io.waybill.core.engine.routing.MessageAppender;
import io.waybill.core.engine.routing.RoutingLayer;
import io.waybill.core.engine.runtime.BacklogScans;
import io.waybill.core.engine.runtime.EngineRuntime;
import io.waybill.core.engine.runtime.Journal;
import io.waybill.core.engine.session.SessionLayer;
import io.waybill.core.policy.BrokerPolicy;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.state.BrokerState;
import java.util.function.Supplier;

/** Builds each feature and attaches it, as an interceptor of sends, a listener to events, or both. */
final class Features {

    final Services services;
    final Advisories advisories;
    final XaBranches xa;
    final Transfers transfers;
    final Homes homes;
    final Mediations mediations;
    final Migrations migrations;
    final Tables tables;
    final RetainedMessages retained;

    private final TopicHistories histories;
    private final RememberedSelectors remembered;

    Features(
            EngineSettings settings,
            String brokerId,
            EngineRuntime runtime,
            SegmentStore store,
            Dispatchers dispatchers,
            RoutingLayer routing,
            SessionLayer sessions,
            Supplier<Walk> walks) {
        BrokerPolicy policy = settings.policies().broker();
        Journal journal = runtime.journal();
        BrokerState state = runtime.state();
        MessageAppender appender = routing.appender();

        services = new Services(runtime.capacity(), routing.resolver(), appender);
        routing.interceptors().add(services);

        var scheduler = new Scheduler(
                runtime, dispatchers, routing.resolver(), appender, routing.temporaries(), policy.schedules());
        var scans = new BacklogScans(runtime.work(), runtime.loader());
        services.add(SchedulerManagement.NAME, new SchedulerManagement(scheduler, scans, appender, runtime.warnings()));
        routing.interceptors().add(scheduler);
        runtime.events().add(scheduler);

        histories = new TopicHistories(journal, state, runtime.clock(), dispatchers, routing.rules());
        routing.interceptors().add(histories);
        runtime.events().add(histories);

        var keyed = new KeyedBacklogs(runtime, dispatchers, settings.limits().heapBytes());
        runtime.events().add(keyed);
        tables = new Tables(runtime, keyed, appender);
        retained = new RetainedMessages(runtime, keyed, dispatchers);
        routing.interceptors().add(retained);
        runtime.events().add(retained);

        homes = new Homes(
                runtime,
                dispatchers,
                routing.homes(),
                settings.policies(),
                settings.brokerName(),
                tables.open(Homes.TABLE, TaskOwner.NONE));
        runtime.events().add(homes);

        remembered = new RememberedSelectors(
                runtime, dispatchers, routing.rules(), settings.selectors(), tables.open("Selectors", TaskOwner.NONE));
        dispatchers.observe(remembered);
        runtime.events().add(remembered);

        var kept = new KeptMessages(runtime, dispatchers);
        dispatchers.observe(kept);
        runtime.events().add(kept);

        var offline = new OfflineSubscriptions(runtime, sessions.subscriptions(), walks);
        dispatchers.observe(offline);
        runtime.events().add(offline);

        advisories = new Advisories(
                runtime.events(),
                walks,
                runtime.clock(),
                runtime.loader(),
                runtime.capacity(),
                runtime.warnings(),
                dispatchers,
                routing.wildcards(),
                routing.catalog(),
                appender,
                sessions.registry(),
                new Advisories.Settings(policy.advises(), brokerId, settings.brokerName(), settings.advisories()));
        runtime.events().add(advisories);

        runtime.events().add(new Quarantine(runtime, dispatchers, store));

        // These need no hook: a protocol or a flow calls them.
        xa = new XaBranches(
                journal,
                state,
                dispatchers,
                appender,
                sessions.registry(),
                settings.limits().heapBytes(),
                runtime.heap());
        transfers = new Transfers(runtime, dispatchers, routing, walks);
        mediations = new Mediations(sessions.sends(), routing.router());
        migrations = new Migrations(sessions.sends(), sessions.subscriptions(), scheduler::accept);
    }

    void adoptRecovered() {
        xa.adoptRecovered();
        transfers.adoptRecovered();
        homes.adoptRecovered();
        histories.adoptRecovered();
        retained.adoptRecovered();
        remembered.adoptRecovered();
    }
}
