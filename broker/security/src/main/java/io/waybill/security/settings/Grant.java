package io.waybill.security.settings;

import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.port.Rights.Right;
import java.util.Map;
import java.util.Set;

/** Gives groups rights on some destinations. Grants only add up: none takes away what another gives. */
public record Grant(Scope scope, DestinationPattern pattern, Map<Right, Set<String>> groups) {

    /** Among groups, it stands for everybody who has logged in. */
    public static final String EVERYBODY = "*";

    public enum Scope {
        QUEUE,
        TOPIC,
        /** Temporary queues and topics alike. */
        TEMPORARY;

        public static Scope of(Destination destination) {
            return destination.isTemporary() ? TEMPORARY : destination.isTopic() ? TOPIC : QUEUE;
        }
    }
}
