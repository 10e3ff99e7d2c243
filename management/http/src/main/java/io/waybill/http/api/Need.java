package io.waybill.http.api;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights.Right;
import io.waybill.http.call.Call;
import io.waybill.http.call.Caller;

/** What a route asks of its caller. It is checked first, so a denial does not show whether a destination exists. */
@FunctionalInterface
interface Need {

    /** For a route that shows only what the caller may read, or whose request the engine checks. */
    Need LOGIN = call -> {};

    Need OPERATOR = call -> Caller.requireOperator(call.caller());

    /** Throws a {@link io.waybill.http.call.Problem}. */
    void check(Call call);

    /** On the destination that the path names. */
    static Need right(Right right, Destination.Kind kind) {
        return call -> Caller.require(call.caller(), right, call.destination(kind));
    }
}
