package io.waybill.server.cli.migrate;

/** The migration cannot go on. Nothing is lost by that, and the message is a whole line for the user. */
public class MigrationException extends Exception {

    private static final long serialVersionUID = 1L;

    MigrationException(String message) {
        super(message);
    }

    /** A broker turned down one request, and is still there for others. */
    static final class Refused extends MigrationException {

        private static final long serialVersionUID = 1L;

        Refused(String message) {
            super(message);
        }
    }
}
