package io.waybill.selector;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A selector's tokens, read one ahead, and errors that say where the reading stands. */
final class SelectorLexer {

    private static final int MAX_QUOTED_CHARS = 40;

    /** Every repetition here is possessive, so that a long token takes neither stack nor a second pass. */
    private static final Pattern SPACE_AND_COMMENTS =
            Pattern.compile("(?:[ \\t\\n\\r\\f]|--[^\\n\\r]*+[\\n\\r]|/\\*(?:[^*]|\\*(?!/))*+\\*/)*+");

    /** Tried in this order. */
    enum Kind {
        KEYWORD("(?i:NOT|AND|OR|BETWEEN|LIKE|ESCAPE|IN|IS|TRUE|FALSE|NULL|XPATH|XQUERY)(?![\\w$])"),
        NAME("[A-Za-z_$][\\w$]*+"),
        QUOTED_NAME("(?:\"[^\"]*+\")++"),
        STRING("(?:'[^']*+')++"),
        FRACTION("(?:\\d++\\.\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?|\\d++[eE][+-]?\\d++"),
        HEX_OR_OCTAL("0[xX]\\p{XDigit}++|0[0-7]++"),
        DECIMAL("0|[1-9]\\d*+[lL]?"),
        SYMBOL("<>|<=|>=|[=<>(),+*/%-]"),
        END("\\z");

        private final Pattern pattern;

        Kind(String regex) {
            pattern = Pattern.compile(regex);
        }
    }

    private final String source;
    private final Matcher matcher;
    private Kind nextKind = Kind.END;
    private String nextText = "";
    private int nextAt;
    private int takenCount;

    SelectorLexer(String source) {
        this.source = source;
        this.matcher = SPACE_AND_COMMENTS.matcher(source);
        take();
    }

    Kind nextKind() {
        return nextKind;
    }

    String nextText() {
        return nextText;
    }

    int taken() {
        return takenCount;
    }

    String take() {
        takenCount++;
        String taken = nextText;
        nextAt += taken.length();
        if (lookingAt(SPACE_AND_COMMENTS)) {
            nextAt = matcher.end();
        }
        for (Kind kind : Kind.values()) {
            if (lookingAt(kind.pattern)) {
                nextKind = kind;
                nextText = matcher.group();
                return taken;
            }
        }
        throw errorAt(position(), "a quote is never closed, or a character is not allowed outside quotes");
    }

    /** Takes the next token if it is this keyword or symbol. */
    boolean take(String word) {
        boolean found = nextIs(word);
        if (found) {
            take();
        }
        return found;
    }

    boolean nextIs(String word) {
        return nextText.equalsIgnoreCase(word);
    }

    void expect(String word) {
        if (!take(word)) {
            throw expected(word);
        }
    }

    String takeString() {
        if (nextKind != Kind.STRING) {
            throw expected("a string in single quotes");
        }
        return takeUnquoted();
    }

    /** The next token without its quotes, inside which a doubled quote stands for one. */
    String takeUnquoted() {
        String quoted = take();
        String quote = quoted.substring(0, 1);
        return quoted.substring(1, quoted.length() - 1).replace(quote + quote, quote);
    }

    IllegalArgumentException expected(String what) {
        String text = nextText.length() > MAX_QUOTED_CHARS ? nextText.substring(0, MAX_QUOTED_CHARS) + "..." : nextText;
        return error("expected " + what + (nextKind == Kind.END ? "" : ", but found " + text));
    }

    IllegalArgumentException error(String cause) {
        return errorAt(nextKind == Kind.END ? "its end" : position(), cause);
    }

    private boolean lookingAt(Pattern pattern) {
        return matcher.usePattern(pattern).region(nextAt, source.length()).lookingAt();
    }

    private String position() {
        String[] lines = source.substring(0, nextAt).split("\r\n?|\n", -1);
        return (lines.length > 1 ? "line " + lines.length + ", " : "") + "column "
                + (lines[lines.length - 1].length() + 1);
    }

    private static IllegalArgumentException errorAt(String position, String cause) {
        return new IllegalArgumentException("The selector is not valid at " + position + ": " + cause);
    }
}
