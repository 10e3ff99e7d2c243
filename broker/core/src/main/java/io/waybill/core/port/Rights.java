package io.waybill.core.port;

import io.waybill.core.message.Destination;

/** What one user may do. The engine asks at every send. */
public interface Rights {

    /** For a broker without users, and for the broker itself. */
    Rights ALL = new Rights() {
        @Override
        public boolean allows(Right right, Destination destination) {
            return true;
        }

        @Override
        public boolean mayRelay() {
            return true;
        }

        @Override
        public boolean vouchesForSenders() {
            return true;
        }
    };

    /** {@code ADMIN} creates and deletes a destination. */
    enum Right {
        READ,
        WRITE,
        ADMIN
    }

    /** Of a name with wildcards or commas, whether it does for all that the name stands for. */
    boolean allows(Right right, Destination destination);

    /** Whether it may pass on what others sent, as a bridge or a migration does. */
    boolean mayRelay();

    /** Whether its messages keep the user id that they come with. Otherwise they get its own. */
    default boolean vouchesForSenders() {
        return false;
    }

    /** Whether it may see and change what belongs to no destination, or to another user. */
    default boolean isOperator() {
        return allows(Right.ADMIN, Destination.queue(">"));
    }

    default boolean readsEverything() {
        return allows(Right.READ, Destination.queue(">")) && allows(Right.READ, Destination.topic(">"));
    }

    /** Whether it may know the broker's own totals, which tell of every destination. */
    default boolean seesTotals() {
        return isOperator() || readsEverything();
    }

    /** Whether the login that gave these rights has since been taken away. It never becomes false again. */
    default boolean isRevoked() {
        return false;
    }
}
