package io.waybill.core.engine.session;

import io.waybill.core.engine.routing.DestinationCatalog;
import io.waybill.core.engine.routing.MessageAppender;
import io.waybill.core.engine.routing.SendInterceptor;

/** What carries out the requests of every session. */
public record RequestHandlers(
        SendHandler sends,
        MessageAppender appender,
        SendInterceptor interceptors,
        SubscriptionResolver subscriptions,
        Subscribers subscribers,
        DestinationCatalog catalog,
        TemporaryDestinations temporaries,
        ThrottledSessions throttled,
        ConnectionBudget budget) {}
