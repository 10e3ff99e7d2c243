package io.waybill.flows.session;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights;
import io.waybill.security.Identity;
import org.jspecify.annotations.Nullable;

/** Who a flow acts as. */
public record FlowIdentity(@Nullable String user, Rights rights) {

    /** May pass a message on along its path, and nothing else. */
    public static final FlowIdentity NOBODY = new FlowIdentity(null, new Rights() {
        @Override
        public boolean allows(Right right, Destination destination) {
            return false;
        }

        @Override
        public boolean mayRelay() {
            return false;
        }
    });

    public static FlowIdentity of(Identity identity) {
        return new FlowIdentity(identity.user(), identity.rights());
    }
}
