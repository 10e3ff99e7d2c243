package io.waybill.security;

/** A password from the configuration. Printing it, or a record that holds it, shows nothing. */
public record Secret(String revealed) {

    @Override
    public String toString() {
        return "(secret)";
    }
}
