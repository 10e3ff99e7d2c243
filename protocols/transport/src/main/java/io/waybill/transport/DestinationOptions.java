package io.waybill.transport;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;

/** What follows a question mark in a destination, such as {@code orders?consumer.exclusive=true}. It is no part of the name. */
public final class DestinationOptions {

    private DestinationOptions() {}

    public static String withoutOptions(String text) {
        int mark = text.indexOf('?');
        return mark < 0 ? text : text.substring(0, mark);
    }

    /**
     * By name; the first of a name wins.
     *
     * @throws IllegalArgumentException with the option as its message, if one is not encoded as in a URL */
    public static Map<String, String> of(String text) {
        Map<String, String> options = new LinkedHashMap<>();
        for (String option : text.substring(withoutOptions(text).length()).split("[?&]", -1)) {
            String[] pair = option.split("=", 2);
            try {
                if (pair.length == 2) {
                    options.putIfAbsent(pair[0], URLDecoder.decode(pair[1], StandardCharsets.UTF_8));
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(option, e);
            }
        }
        return options;
    }
}
