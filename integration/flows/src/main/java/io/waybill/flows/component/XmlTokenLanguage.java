package io.waybill.flows.component;

import io.waybill.flows.text.Encodings;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.ExpressionAdapter;
import org.apache.camel.support.SingleInputTypedLanguageSupport;
import org.jspecify.annotations.Nullable;

/**
 * Camel's {@code xtokenize} language, on the JDK's parser. A document that is cut short is an error, never a shorter
 * list of parts.
 */
public final class XmlTokenLanguage extends SingleInputTypedLanguageSupport {
    // Where Camel puts each option.
    private static final int MODE = 2;
    private static final int GROUP = 3;
    private static final int NAMESPACES = 4;

    @Override
    protected boolean supportResultType() {
        return false;
    }

    @Override
    public Expression createExpression(Expression source, String expression, Object[] properties) {
        String mode = property(String.class, properties, MODE, "i");
        if (!(mode.equals("i") || mode.equals("t")) || property(Integer.class, properties, GROUP, 1) != 1) {
            throw new IllegalArgumentException(
                    "xtokenize gives one part at a time, in mode i (the element) or t (its text)");
        }
        Map<?, ?> namespaces = property(Map.class, properties, NAMESPACES, Map.of());
        ElementPath path = new ElementPath(expression, namespaces);
        return new ExpressionAdapter() {
            @Override
            public void init(CamelContext context) {
                super.init(context);
                source.init(context);
            }

            @Override
            public Object evaluate(Exchange exchange) {
                Reader text = readerOf(source.evaluate(exchange, Object.class), exchange);
                return new XmlTokens(text, path, mode.equals("t"), ExchangeMapper.transactionOf(exchange));
            }

            @Override
            public String toString() {
                return "xtokenize[" + expression + "]";
            }
        };
    }

    private static Reader readerOf(@Nullable Object content, Exchange exchange) {
        InputStream bytes =
                content instanceof String ? null : ExchangeHelper.convertToType(exchange, InputStream.class, content);
        if (bytes == null) {
            return new StringReader(
                    Objects.requireNonNullElse(ExchangeHelper.convertToType(exchange, String.class, content), ""));
        }
        try {
            return Encodings.open(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
