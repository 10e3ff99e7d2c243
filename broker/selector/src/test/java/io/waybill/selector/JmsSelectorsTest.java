package io.waybill.selector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.port.Selectors;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.filter.MessageEvaluationContext;
import org.apache.activemq.selector.SelectorParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each selector here and in ActiveMQ Classic's own parser and evaluator, on the same message. */
class JmsSelectorsTest {

    private static final String PRODUCER = "ID:host-1-2-3:1:1:1";
    private static final int REDELIVERIES = 2;
    private static final Map<String, Object> PROPERTIES = Map.ofEntries(
            Map.entry("make", "Volvo"),
            Map.entry("model", "it's 100%_new"),
            Map.entry("town", "Göteborg\n🚗"),
            Map.entry("doors", 4),
            Map.entry("gears", (byte) 6),
            Map.entry("year", (short) 1999),
            Map.entry("metres", 5_000_000_000L),
            Map.entry("litres", 2.5f),
            Map.entry("price", 99.95),
            Map.entry("used", true),
            Map.entry("seven", "7"),
            Map.entry("half", "7.5"),
            Map.entry("yes", "true"));

    private final Selectors selectors = new JmsSelectors();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            make = 'Volvo' | true
            make = 'volvo' | false
            Make = 'Volvo' | false
            make <> 'Saab' aNd doors >= 4 | true
            make = 'Saab' AND doors = 4 OR used | true
            make = 'Saab' AND (doors = 4 OR used) | false
            used = TRUE AND NOT (doors < 4) | true
            NOT used | false
            (doors > 3) = used | true
            make | false
            gears = 6 AND year = 1999 AND metres > 4000000000 AND metres = 5000000000L | true
            litres = 2.5 AND litres > 2 AND price < 1E2 AND price > .5 AND doors = 4. | true
            doors = 0x4 AND doors * 2 = 010 AND doors <> 0 | true
            7 / 2 = 3.5 AND 7 % 4 = 3 AND 2 + 3 * 4 = 14 AND 10 - 2 - 3 = 5 | true
            -doors = -4 AND +doors = 4 AND doors - -1 = 5 | true
            metres > -9223372036854775808 | true
            doors / 0 > 1 | true
            make + 'V70' = 'VolvoV70' | true
            make * 2 = 4 | false
            make > seven | true
            seven = 7 | false
            doors BETWEEN 4 AND 5 AND price NOT BETWEEN 1 AND 2 | true
            doors NOT BETWEEN 4 AND 5 | false
            absent NOT BETWEEN 4 AND 5 | false
            make IN ('Saab', 'Volvo') AND make NOT IN ('a', 'b', 'c', 'd', 'e', 'f') | true
            absent NOT IN ('a') | false
            doors IN ('4') | false
            make LIKE 'V_l%' AND make NOT LIKE '%x%' AND make LIKE '%%o' | true
            make LIKE 'V.*' | false
            make LIKE '' | false
            model LIKE 'it''s%!%!_new' ESCAPE '!' | true
            make LIKE 'Volv!_' ESCAPE '!' | false
            town LIKE 'Göteborg__' | true
            doors LIKE '4' | false
            absent NOT LIKE 'a' | false
            absent IS NULL AND make IS NOT NULL | true
            absent <> 'a' | false
            NOT (absent = 1) | false
            absent = 1 OR used | true
            NOT (absent = 1 AND doors = 5) | true
            absent + 1 IS NULL | true
            used /* a comment */ AND TRUE | true
            JMSDeliveryMode = 'PERSISTENT' AND JMSPriority = 7 AND JMSType = 'car' | true
            JMSMessageID = 'ID:host-1-2-3:1:1:1:9' AND JMSCorrelationID = 'order-1' | true
            JMSTimestamp = 1000 AND JMSExpiration = 2000 | true
            JMSRedelivered AND JMSXDeliveryCount = 3 | true
            JMSXGroupID = 'Volvo' AND JMSXGroupSeq = 5 AND JMSXUserID = 'dealer' | true
            JMSDestination = 'queue://cars' AND JMSReplyTo = 'topic://sold' | true
            convert_string_expressions:seven = 7 AND 8 > seven | true
            convert_string_expressions:half > 7.25 | true
            convert_string_expressions:doors = '4' AND yes = TRUE | true
            convert_string_expressions:make > 7 | false
            convert_string_expressions:seven = '07' | false
            """)
    void aSelectorMatchesWhatItMatchesInClassic(String selector, boolean expected) throws Exception {
        assertThat(matches(selector, PROPERTIES)).isEqualTo(expected);
        assertThat(matchesInClassic(selector, PROPERTIES)).as("in Classic").isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            absent = missing | false
            make <> absent | false
            doors <> 'four' | false
            NOT doors = 5 | true
            NOT make LIKE 'S%' | true
            6 = gears | true
            -gears = -6 | true
            convert_string_expressions:half > 7 | true
            convert_string_expressions:seven * 2 = 14 | true
            """)
    void whereClassicDepartsFromTheSpecificationOrConvertsOnlySometimesThisDoesNot(String selector, boolean expected)
            throws Exception {
        assertThat(matches(selector, PROPERTIES)).isEqualTo(expected);
        assertThat(matchesInClassic(selector, PROPERTIES)).as("in Classic").isNotEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            make = | at its end: expected a name or a value
            make == 'Volvo' | at column 7: expected a name or a value, but found =
            make != 'Volvo' | at column 6: a quote is never closed, or a character is not allowed
            make = 'Volvo | at column 8: a quote is never closed
            (used | expected )
            make > 'Saab' | only be compared with = and <>
            doors BETWEEN 'a' AND 'b' | only be compared with = and <>
            make = NULL | write IS NULL
            doors + 1 | where a condition is needed
            doors IN (4) | expected a string in single quotes, but found 4
            'a' IN ('a') | IN needs a name
            make NOT 'a' | expected BETWEEN, IN or LIKE
            make LIKE 'a' ESCAPE 'ab' | exactly one character
            """)
    void aMalformedSelectorIsRefusedAsInClassicButWithItsCause(String selector, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> selectors.compile(selector))
                .withMessageContaining(cause);
        assertThatThrownBy(() -> SelectorParser.parse(selector)).isInstanceOf(InvalidSelectorException.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            2147483647 + 1 < 0 AND 2147483647 + metres > 0 | true
            'x' + doors * 2 = 'x8' AND 'x' + 8 / 2 = 'x4.0' | true
            -litres = -2.5 AND -metres < 0 AND -make IS NULL | true
            NOT (make * 2 = 4) | false
            used OR make * 2 = 4 | true
            NOT (absent = 1 OR doors = 5) | false
            (absent = 1 AND used) IS NULL AND (absent = 1 OR used) = TRUE | true
            order_1 IS NULL AND $not IS NULL AND income IS NULL | true
            """)
    void arithmeticAndUnknownValuesWorkAsInClassic(String selector, boolean expected) throws Exception {
        aSelectorMatchesWhatItMatchesInClassic(selector, expected);
    }

    @Test
    void anErrorNamesItsLineAndColumnPastComments() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> selectors.compile("used -- a remark\r\n/* and\none more */ AND # 1"))
                .withMessageContaining("at line 3, column 17");
    }

    @Test
    void theLongestStringsAndCommentsNeedNoStack() {
        assertThat(matches("make <> '" + "''".repeat(30_000) + "'", PROPERTIES)).isTrue();
        assertThat(matches("/*" + "* ".repeat(30_000) + "*/ used", PROPERTIES)).isTrue();
    }

    static Stream<Arguments> beyondTheLimits() {
        return Stream.of(
                arguments("XPATH '//car'", "not supported"),
                arguments("XQUERY 'car'", "not supported"),
                arguments("REGEX('(a+)+', make)", "functions are not supported"),
                arguments("doors = 18446744073709551620", "fits in a long"),
                arguments("(doors BETWEEN 1 AND 2) + 1 BETWEEN 1 AND 2", "cannot be used in arithmetic"),
                arguments("a".repeat(JmsSelectors.MAX_CHARS + 1), "the limit is 65536"),
                arguments("(".repeat(60_000), "nested more than 64"),
                arguments("NOT ".repeat(15_000) + "used", "nested more than 64"),
                arguments("- ".repeat(30_000) + "doors = 4", "nested more than 64"),
                arguments("1+".repeat(30_000) + "1 = 4", "more than 256 arithmetic operators"),
                arguments("a LIKE '%" + "a".repeat(8193) + "%'", "more than 8192 characters between"),
                arguments("a LIKE '%" + "a_".repeat(129) + "%'", "more than 256 characters in parts"),
                arguments("a=".repeat(30_000) + "a", "expected AND, OR or the end"));
    }

    @ParameterizedTest(name = "{index}: {1}")
    @MethodSource("beyondTheLimits")
    void whatCouldHoldUpTheBrokerIsRefused(String selector, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> selectors.compile(selector))
                .withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            JMSCorrelationID = 'a'                              | a
            'a' = JMSCorrelationID                              | a
            size > 1 AND (JMSCorrelationID = 'a') AND b IS NULL | a
            JMSCorrelationID = 'a' OR size > 1                  |
            size > 1 OR JMSCorrelationID = 'a' AND size = 2     |
            NOT JMSCorrelationID = 'a'                          |
            JMSCorrelationID <> 'a'                             |
            (JMSCorrelationID = 'a') = FALSE                    |
            """)
    void aCorrelationIdIsNamedOnlyIfEveryMatchHasIt(String selector, String id) {
        assertThat(new JmsSelectors().compile(selector).correlationId()).isEqualTo(id);
    }

    @Test
    void theLargestSelectorsThatAreAllowedWork() {
        String sum = "1+".repeat(SelectorGrammar.MAX_ARITHMETIC_OPERATORS) + "1 = 257";

        assertThat(matches(
                        "(used AND ".repeat(SelectorGrammar.MAX_NESTING)
                                + sum
                                + ")".repeat(SelectorGrammar.MAX_NESTING),
                        PROPERTIES))
                .isTrue();
        assertThat(matches("doors = 5 OR ".repeat(5000) + "used", PROPERTIES)).isTrue();
    }

    @Test
    void aNameInDoubleQuotesMayHoldAnyCharacter() {
        assertThat(matches("\"content-type\" = 'text/plain'", Map.of("content-type", "text/plain")))
                .isTrue();
    }

    @Test
    void aBlankSelectorMatchesEverything() {
        assertThat(matches(Selectors.CONVERT_STRINGS + " ", Map.of())).isTrue();
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void patternsAndJoinsThatExplodeElsewhereComeToAnEnd() {
        Map<String, Object> large = Map.of("text", "a".repeat(4 << 20));

        assertThat(matches("text NOT LIKE '" + "%a".repeat(1000) + "b'", large)).isTrue();
        assertThat(matches("text LIKE '%" + "a".repeat(60_000) + "b'", large)).isFalse();
        assertThat(matches("text + ".repeat(250) + "text IS NULL", large)).isFalse();
        assertThat(matches("text = text AND ".repeat(4000) + "TRUE", large)).isFalse();
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void manyPatternsThatNearlyMatchEverywhereAreDecidedExactlyOnTheLargestProperty() {
        String nearly = "a".repeat(20) + "b";
        Map<String, Object> large = Map.of("text", "a".repeat(15 << 20) + "b7-x");
        String absent = IntStream.range(1000, 1300)
                .mapToObj(number -> "text NOT LIKE '%" + nearly + number + "%'")
                .collect(Collectors.joining(" AND "));

        assertThat(matches(absent + " AND text LIKE '%" + nearly + "7%' AND text LIKE '%a%" + nearly + "__x%'", large))
                .isTrue();
    }

    @Test
    void aStoredSelectorIsNotHeldToTheLimitsOnPatterns() {
        String selector = "a LIKE '%" + "a".repeat(9000) + "%" + "a_".repeat(200) + "%'";

        assertThat(selectors.compileStored(selector).heapBytes()).isGreaterThan(selector.length());
    }

    @Test
    void largePropertiesAreJoinedAndCompared() {
        Map<String, Object> large = Map.of("a", "x".repeat(1 << 20), "b", "x".repeat(1 << 20) + "y");

        assertThat(matches("a + 'y' = b AND a <> b", large)).isTrue();
    }

    @Test
    void patternsThatShareASearchAgreeWithRegularExpressions() {
        Random random = new Random(1);
        for (int i = 0; i < 3000; i++) {
            String text = Stream.generate(() -> word(random, "aabé#"))
                    .limit(5)
                    .collect(Collectors.joining())
                    .replace("#", "🚗");
            StringJoiner selector = new StringJoiner(" AND ");
            for (int patterns = 1 + random.nextInt(25); patterns > 0; patterns--) {
                String pattern =
                        (word(random, "ab%%%_") + word(random, "aabé#%_") + word(random, "ab%%%_")).replace("#", "🚗");
                boolean fits = text.matches(pattern.replace("%", ".*").replace('_', '.'));
                selector.add((fits ? "text LIKE '" : "text NOT LIKE '") + pattern + "'");
            }

            assertThat(matches(selector.toString(), Map.of("text", text)))
                    .as("%s on %s", selector, text)
                    .isTrue();
        }
    }

    @Test
    void likeAgreesWithClassicOnRandomPatterns() throws Exception {
        Random random = new Random(1);
        for (int i = 0; i < 3000; i++) {
            String selector = "text LIKE '" + word(random, "ab%%_!") + "' ESCAPE '!'";
            Map<String, Object> properties = Map.of("text", word(random, "aaabb%!"));

            assertThat(matches(selector, properties))
                    .as("%s on %s", selector, properties)
                    .isEqualTo(matchesInClassic(selector, properties));
        }
    }

    private static String word(Random random, String letters) {
        return random.ints(random.nextInt(6), 0, letters.length())
                .mapToObj(at -> letters.substring(at, at + 1))
                .collect(Collectors.joining());
    }

    private boolean matches(String selector, Map<String, Object> properties) {
        Message message = new Message(
                new MessageId(PRODUCER, 9),
                Destination.queue("cars"),
                true,
                7,
                1000,
                2000,
                "Volvo",
                5,
                "order-1",
                Destination.topic("sold"),
                "car",
                "dealer",
                PropertyMap.encode(properties),
                Message.NO_BYTES,
                Body.NONE);
        return selectors.compile(selector).matches(message, REDELIVERIES);
    }

    private static boolean matchesInClassic(String selector, Map<String, Object> properties) throws JMSException {
        ActiveMQMessage message = new ActiveMQMessage();
        message.setMessageId(new org.apache.activemq.command.MessageId(PRODUCER, 9));
        message.setDestination(new ActiveMQQueue("cars"));
        message.setPersistent(true);
        message.setJMSPriority(7);
        message.setTimestamp(1000);
        message.setExpiration(2000);
        message.setGroupID("Volvo");
        message.setGroupSequence(5);
        message.setCorrelationId("order-1");
        message.setReplyTo(new ActiveMQTopic("sold"));
        message.setType("car");
        message.setUserID("dealer");
        message.setRedeliveryCounter(REDELIVERIES);
        message.setProperties(properties);
        MessageEvaluationContext context = new MessageEvaluationContext();
        context.setMessageReference(message);
        var parsed = SelectorParser.parse(selector);
        try {
            return parsed.matches(context);
        } catch (RuntimeException noValue) {
            return false;
        }
    }
}
