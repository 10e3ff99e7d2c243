package io.waybill.selector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** LIKE without a regular expression. Only the latest {@code %} is ever widened, so nothing backtracks twice over. */
final class LikePattern implements Condition {

    static final int NO_ESCAPE = -1;

    /** Past this the answer is unknown. It is enough to pass twice over the longest property that can be sent. */
    private static final int MAX_STEPS = 1 << 25;

    private static final int ANY_ONE = -2;
    private static final int ANY_RUN = -3;
    private static final int END = -4;

    private final Expression subject;
    private final int[] pattern;

    LikePattern(Expression subject, String pattern, int escape) {
        this.subject = subject;
        this.pattern = compile(pattern.codePoints().toArray(), escape);
    }

    /** As in ActiveMQ, an escape character that has nothing to escape is an ordinary one. */
    private static int[] compile(int[] written, int escape) {
        int[] compiled = new int[written.length + 1];
        int length = 0;
        int at = 0;
        while (at < written.length) {
            int each = written[at++];
            if (each == escape
                    && at < written.length
                    && (written[at] == '%' || written[at] == '_' || written[at] == escape)) {
                compiled[length++] = written[at++];
            } else {
                compiled[length++] = each == '%' ? ANY_RUN : each == '_' ? ANY_ONE : each;
            }
        }
        compiled[length++] = END;
        return Arrays.copyOf(compiled, length);
    }

    @Override
    public @Nullable Boolean evaluate(Identifiers message) {
        Object value = subject.evaluate(message);
        if (value == null) {
            return null;
        }
        return value instanceof String text ? fits(text) : Boolean.FALSE;
    }

    private @Nullable Boolean fits(String text) {
        int inPattern = 0;
        int inText = 0;
        int afterRun = -1;
        int runEnd = 0;
        for (int step = 0; step < MAX_STEPS; step++) {
            int wanted = pattern[inPattern];
            if (wanted == ANY_RUN) {
                afterRun = ++inPattern;
                runEnd = inText;
            } else if (inText == text.length() || (wanted == END && inPattern == afterRun)) {
                return wanted == END;
            } else if (wanted == ANY_ONE || wanted == text.codePointAt(inText)) {
                inPattern++;
                inText = text.offsetByCodePoints(inText, 1);
            } else if (afterRun >= 0) {
                runEnd = text.offsetByCodePoints(runEnd, 1);
                inText = runEnd;
                inPattern = afterRun;
            } else {
                return false;
            }
        }
        return null;
    }
}
