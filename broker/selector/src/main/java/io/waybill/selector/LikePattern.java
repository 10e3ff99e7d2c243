package io.waybill.selector;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * LIKE without backtracking. What stands before the first {@code %} and after the last has one place in the text. The
 * pieces between them are left to a {@link PieceSearch}.
 */
final class LikePattern implements Condition {

    static final int NO_ESCAPE = -1;

    /** Stands for {@code _} among code points. */
    static final int ANY_ONE = -2;

    private static final int NO_MATCH = -1;

    private final Expression subject;
    private final PieceSearch search;
    private final int[] prefix;

    /** Null without a {@code %}. */
    private final int @Nullable [] suffix;

    /** Its number in the search, or -1 if it has no pieces. */
    private final int number;

    /** The search is shared by all of a selector's patterns that have this subject. */
    LikePattern(Expression subject, String pattern, int escape, PieceSearch search) {
        this.subject = subject;
        this.search = search;
        List<int[]> parts = split(pattern.codePoints().toArray(), escape);
        prefix = parts.remove(0);
        suffix = parts.isEmpty() ? null : parts.remove(parts.size() - 1);
        parts.removeIf(piece -> piece.length == 0);
        number = parts.isEmpty() ? -1 : search.add(prefix.length, parts);
    }

    /** At each {@code %}. As in ActiveMQ, an escape character that has nothing to escape is an ordinary one. */
    private static List<int[]> split(int[] written, int escape) {
        List<int[]> parts = new ArrayList<>();
        int[] part = new int[written.length];
        int length = 0;
        int at = 0;
        while (at < written.length) {
            int each = written[at++];
            if (each == escape
                    && at < written.length
                    && (written[at] == '%' || written[at] == '_' || written[at] == escape)) {
                part[length++] = written[at++];
            } else if (each == '%') {
                parts.add(Arrays.copyOf(part, length));
                length = 0;
            } else {
                part[length++] = each == '_' ? ANY_ONE : each;
            }
        }
        parts.add(Arrays.copyOf(part, length));
        return parts;
    }

    @Override
    public @Nullable Boolean evaluate(Identifiers message) {
        Object value = subject.evaluate(message);
        if (value == null) {
            return null;
        }
        return value instanceof String text && fits(text, message);
    }

    private boolean fits(String text, Identifiers message) {
        int start = endOfPrefix(text);
        if (suffix == null) {
            return start == text.length();
        }
        int end = startOfSuffix(suffix, text);
        return start != NO_MATCH && start <= end && (number < 0 || message.endsOf(search, text)[number] <= end);
    }

    private int endOfPrefix(String text) {
        int at = 0;
        for (int wanted : prefix) {
            if (at == text.length() || (wanted != ANY_ONE && wanted != text.codePointAt(at))) {
                return NO_MATCH;
            }
            at = text.offsetByCodePoints(at, 1);
        }
        return at;
    }

    private static int startOfSuffix(int[] suffix, String text) {
        int at = text.length();
        for (int i = suffix.length - 1; i >= 0; i--) {
            if (at == 0 || (suffix[i] != ANY_ONE && suffix[i] != text.codePointBefore(at))) {
                return NO_MATCH;
            }
            at = text.offsetByCodePoints(at, -1);
        }
        return at;
    }
}
