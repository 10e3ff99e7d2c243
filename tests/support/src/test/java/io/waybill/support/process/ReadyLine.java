package io.waybill.support.process;

import java.io.IOException;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The line with which a broker says that it accepts clients, and where. */
public record ReadyLine(String text) {

    /** Waits for it. */
    public static ReadyLine of(ChildProcess broker) throws IOException {
        return new ReadyLine(broker.awaitLine());
    }

    /** Of the first listener with this scheme, which must be on loopback. */
    public URI address(String scheme) {
        Matcher address = Pattern.compile("(?<![\\w+])" + Pattern.quote(scheme) + "://127\\.0\\.0\\.1:\\d+")
                .matcher(text);
        if (!address.find()) {
            throw new AssertionError("No " + scheme + " address on loopback in: " + text);
        }
        return URI.create(address.group());
    }
}
