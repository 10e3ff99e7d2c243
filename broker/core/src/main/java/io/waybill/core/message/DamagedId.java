package io.waybill.core.message;

import java.util.regex.Pattern;

/** The id that stands in for that of a message that cannot be read. It names the message's record. */
public final class DamagedId {

    private static final String PREFIX = "damaged-";
    private static final Pattern FORM = Pattern.compile(PREFIX + "[1-9][0-9]{0,17}");

    private DamagedId() {}

    public static String of(long sequence) {
        return PREFIX + sequence;
    }

    /** The sequence that it names, or 0 for any other id. */
    public static long sequenceOf(String id) {
        return FORM.matcher(id).matches() ? Long.parseLong(id.substring(PREFIX.length())) : 0;
    }
}
