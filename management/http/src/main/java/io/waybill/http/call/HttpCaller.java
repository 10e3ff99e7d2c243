package io.waybill.http.call;

import io.vertx.ext.web.RoutingContext;
import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights.Right;
import io.waybill.security.Identity;
import java.util.Objects;

/** Who has sent a request, as the guard found out. On a broker without users it is somebody who may do everything. */
public final class HttpCaller {

    private static final String KEY = HttpCaller.class.getName();

    private HttpCaller() {}

    /** Passes the request on to the routes behind the guard. */
    public static void admit(RoutingContext request, Identity caller) {
        request.put(KEY, caller).next();
    }

    public static Identity of(RoutingContext request) {
        return Objects.requireNonNull(request.get(KEY), "This route stands before the guard");
    }

    /** Throws the {@link Problem} for a caller who lacks that right. */
    public static void require(Identity caller, Right right, Destination destination) {
        if (!caller.rights().allows(right, destination)) {
            throw denial(caller, right, destination);
        }
    }

    public static Problem denial(Identity caller, Right right, Destination destination) {
        String act = switch (right) {
            case READ -> "read from";
            case WRITE -> "write to";
            case ADMIN -> "administer";
        };
        return new Problem(403, "User " + caller.user() + " is not authorized to " + act + ": " + destination);
    }

    public static void requireOperator(Identity caller) {
        if (!caller.isOperator()) {
            throw new Problem(
                    403,
                    "User " + caller.user()
                            + " is not authorized: this is for operators, who have admin on every queue or, on a broker without rights, are in the group admins.");
        }
    }
}
