package io.waybill.security;

import io.waybill.core.message.Destination;
import io.waybill.core.port.Rights;
import java.util.Collection;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes the names of destinations that one user may not read out of the broker's sentences. */
public record DestinationRedactor(Identity reader) {

    private static final String HIDDEN = "a destination that you may not read";
    private static final String SCHEME = "(?:temp-)?(?:queue|topic)://";
    private static final Pattern START = Pattern.compile(SCHEME);

    /** In a sentence, more words follow a name. */
    private static final Pattern END_IN_SENTENCE = Pattern.compile("[.,;:]?(?:\\s|$)");

    /** In an event's detail, only punctuation or another name does, so a name may have spaces. */
    private static final Pattern END_IN_DETAIL = Pattern.compile("[,:] | " + SCHEME + "| held$|$");

    /** {@code names} are those that the sentence is likely to have, which are recognised even if they have spaces. */
    public String sentence(String text, Collection<String> names) {
        return hide(text, names, END_IN_SENTENCE);
    }

    public String detail(String text, Collection<String> names) {
        return hide(text, names, END_IN_DETAIL);
    }

    /** Takes a name with its scheme. */
    public boolean mayRead(String destination) {
        return Destination.parse(destination).map(reader::mayRead).orElseGet(reader::isOperator);
    }

    private String hide(String text, Collection<String> names, Pattern endOfName) {
        if (reader.rights() == Rights.ALL) {
            return text;
        }
        StringBuilder shown = new StringBuilder();
        Matcher start = START.matcher(text);
        Matcher end = endOfName.matcher(text);
        int done = 0;
        while (start.find(done)) {
            int until = end.find(start.end()) ? end.start() : text.length();
            for (String name : names) {
                until = text.startsWith(name, start.start()) ? Math.max(until, start.start() + name.length()) : until;
            }
            String name = text.substring(start.start(), until);
            shown.append(text, done, start.start()).append(mayRead(name) ? name : HIDDEN);
            done = until;
        }
        return shown.append(text, done, text.length()).toString();
    }
}
