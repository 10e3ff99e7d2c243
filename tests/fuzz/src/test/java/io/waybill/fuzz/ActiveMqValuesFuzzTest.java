package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.junit.DictionaryEntries;
import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Few mutations of XML are still well-formed, so few get past the JDK's parser. Here the first byte chooses an
 * attribute of a sound file, and the rest becomes its value.
 */
class ActiveMqValuesFuzzTest extends ConfigTarget {
    private static final Pattern VALUE = Pattern.compile("(?<==\")[^\"]*");

    private record Attribute(String before, String value, String after) {}

    private final List<Attribute> attributes = new ArrayList<>();

    @BeforeAll
    void findAttributes() throws IOException {
        for (byte[] seed : ActiveMqXmlFuzzTest.seeds().toList()) {
            String xml = new String(seed, UTF_8);
            for (Matcher value = VALUE.matcher(xml); value.find(); ) {
                attributes.add(new Attribute(
                        xml.substring(0, value.start()),
                        value.group().replace("&amp;", "&"),
                        xml.substring(value.end())));
            }
        }
    }

    Stream<byte[]> seeds() {
        return IntStream.range(0, attributes.size()).mapToObj(index -> {
            byte[] seed = (" " + attributes.get(index).value()).getBytes(UTF_8);
            seed[0] = (byte) index;
            return seed;
        });
    }

    @MethodSource("seeds")
    @DictionaryEntries({
        "${",
        "${site}",
        "#policy",
        "-1",
        "2147483647",
        "9223372036854775807",
        "failover:(",
        "NaN",
        "1e9"
    })
    @FuzzTest
    void aValueIsRefusedWithItsFileOrLoads(byte[] input) throws Exception {
        if (input.length > 0) {
            Attribute chosen = attributes.get(Byte.toUnsignedInt(input[0]) % attributes.size());
            String value = new String(input, 1, input.length - 1, UTF_8)
                    .replace("&", "&amp;")
                    .replace("<", "&lt;")
                    .replace("\"", "&quot;");
            byte[] xml = (chosen.before() + value + chosen.after()).getBytes(UTF_8);
            AllocationLimit.staysInProportion(xml, content -> folder.loadOrRefuse("activemq.xml", content));
        }
    }
}
