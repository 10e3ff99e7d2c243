package io.waybill.server.demo;

/** The consumers did not receive what they should have. */
public final class WrongDelivery extends Exception {

    private static final long serialVersionUID = 1L;

    WrongDelivery(String brokenRule) {
        super("this did not hold: " + brokenRule);
    }
}
