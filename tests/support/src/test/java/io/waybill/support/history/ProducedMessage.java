package io.waybill.support.history;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A message as the history knows it. One producer writes each group, and never uses a number twice. */
public record ProducedMessage(String destination, String group, int number, int fillerChars) {
    private static final Pattern HEAD = Pattern.compile("(\\S+) (\\S+) (\\d{1,9}) (\\d{1,7}) ");

    /** The message that a body, or the start of one, claims to be. */
    public static ProducedMessage namedIn(String body) {
        Matcher head = HEAD.matcher(body);
        return head.lookingAt()
                ? new ProducedMessage(
                        head.group(1), head.group(2), Integer.parseInt(head.group(3)), Integer.parseInt(head.group(4)))
                : new ProducedMessage("unreadable", body.substring(0, Math.min(body.length(), 40)), 0, 0);
    }

    /** It follows from the rest, so a consumer can tell a damaged body. */
    public String body() {
        return destination + " " + group + " " + number + " " + fillerChars + " "
                + Character.toString('a' + number % 26).repeat(fillerChars);
    }

    @Override
    public String toString() {
        return destination + "/" + group + "#" + number;
    }
}
