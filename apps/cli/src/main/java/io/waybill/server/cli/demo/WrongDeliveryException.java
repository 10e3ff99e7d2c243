package io.waybill.server.cli.demo;

/** The consumers did not receive what they should have. */
public final class WrongDeliveryException extends Exception {

    private static final long serialVersionUID = 1L;

    WrongDeliveryException(String brokenRule) {
        super("this did not hold: " + brokenRule);
    }
}
