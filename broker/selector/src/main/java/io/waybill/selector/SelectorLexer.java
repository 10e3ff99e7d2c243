package io.waybill.selector;

import java.io.StringReader;
import org.apache.activemq.artemis.selector.strict.SimpleCharStream;
import org.apache.activemq.artemis.selector.strict.StrictParserConstants;
import org.apache.activemq.artemis.selector.strict.StrictParserTokenManager;
import org.apache.activemq.artemis.selector.strict.Token;
import org.apache.activemq.artemis.selector.strict.TokenMgrError;

/** A selector's tokens, read one ahead, and errors that say where the reading stands. */
final class SelectorLexer {

    private static final int MAX_QUOTED_CHARS = 40;

    private final SimpleCharStream characters;
    private final StrictParserTokenManager lexer;
    private Token next;

    SelectorLexer(String source) {
        characters = new SimpleCharStream(new StringReader(source), 1, 1, source.length() + 1);
        lexer = new StrictParserTokenManager(characters);
        next = read();
    }

    /** One of {@link StrictParserConstants}. */
    int nextKind() {
        return next.kind;
    }

    String nextText() {
        return next.image;
    }

    String take() {
        String text = next.image;
        next = read();
        return text;
    }

    /** Takes the next token if it is this keyword or symbol. */
    boolean take(String word) {
        boolean found = next.image.equalsIgnoreCase(word);
        if (found) {
            take();
        }
        return found;
    }

    void expect(String word) {
        if (!take(word)) {
            throw expected(word);
        }
    }

    String takeString() {
        if (next.kind != StrictParserConstants.STRING_LITERAL) {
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
        String text =
                next.image.length() > MAX_QUOTED_CHARS ? next.image.substring(0, MAX_QUOTED_CHARS) + "..." : next.image;
        return error("expected " + what + (next.kind == StrictParserConstants.EOF ? "" : ", but found " + text));
    }

    IllegalArgumentException error(String cause) {
        return errorAt(
                next.kind == StrictParserConstants.EOF ? "its end" : place(next.beginLine, next.beginColumn), cause);
    }

    private Token read() {
        try {
            return lexer.getNextToken();
        } catch (TokenMgrError e) {
            throw errorAt(
                    place(characters.getBeginLine(), characters.getBeginColumn()),
                    "a quote is never closed, or a character is not allowed outside quotes");
        }
    }

    private static String place(int line, int column) {
        return (line > 1 ? "line " + line + ", " : "") + "column " + column;
    }

    private static IllegalArgumentException errorAt(String place, String cause) {
        return new IllegalArgumentException("The selector is not valid at " + place + ": " + cause);
    }
}
