package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.waybill.core.message.Body;
import io.waybill.core.message.Payload;
import io.waybill.core.message.PropertyMap;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.DataFormatException;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.params.provider.MethodSource;

/** The input is read as a message's properties, and as each kind of body, both plain and compressed. */
class ContentFuzzTest {
    private static final int MAX_SHOWN_BYTES = 16 << 10;

    static Stream<byte[]> seeds() throws IOException {
        byte[] map = PropertyMap.encode(Map.of(
                "all",
                Arrays.asList(
                        null,
                        true,
                        (byte) 1,
                        'c',
                        (short) 2,
                        3,
                        4L,
                        5f,
                        6d,
                        "é\0📦",
                        new byte[] {7},
                        Map.of("deep", List.of()))));
        byte[] text = Payload.textBody("größe \0 📦".getBytes(UTF_8)).bytes();
        byte[] deflated = deflate(text);
        byte[] bytes = ByteBuffer.allocate(Integer.BYTES + deflated.length)
                .putInt(text.length)
                .put(deflated)
                .array();
        return Stream.of(map, SampleMessages.message(1).properties(), text, deflate(map), deflated, bytes);
    }

    private static byte[] deflate(byte[] content) throws IOException {
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (var out = new DeflaterOutputStream(deflated)) {
            out.write(content);
        }
        return deflated.toByteArray();
    }

    @MethodSource("seeds")
    @FuzzTest
    void contentIsRefusedOrCanBeReadAndEdited(byte[] input) throws Exception {
        AllocationLimit.staysInProportion(input, ContentFuzzTest::asProperties);
        AllocationLimit.staysInProportion(input, ContentFuzzTest::asBodies);
    }

    private static void asProperties(byte[] input) {
        try {
            PropertyMap.validate(input);
        } catch (IllegalArgumentException refused) {
            return;
        }
        Map<String, Object> decoded = new LinkedHashMap<>(PropertyMap.decode(input));
        PropertyMap.validate(PropertyMap.withStandardText(input));
        byte[] edited = PropertyMap.with(input, "make", "Saab");
        assertThat(PropertyMap.get(edited, "make")).isEqualTo("Saab");
        assertThat(PropertyMap.hasNameStartingWith(edited, new byte[] {'m'})).isTrue();
        decoded.put("make", "Saab");
        assertThat(PropertyMap.decode(edited).keySet()).isEqualTo(decoded.keySet());
        assertThat(PropertyMap.get(PropertyMap.without(edited, "make"), "make")).isNull();
    }

    private static void asBodies(byte[] input) throws DataFormatException {
        for (Body.Kind kind : List.of(Body.Kind.TEXT, Body.Kind.BYTES, Body.Kind.MAP)) {
            assertShown(new Body(kind, false, input));
            try {
                assertShown(new Body(kind, true, input));
            } catch (DataFormatException refused) {
                assertThat(input).isNotEmpty();
            }
        }
    }

    private static void assertShown(Body body) throws DataFormatException {
        assertThat(Payload.of(body, MAX_SHOWN_BYTES).bytes().remaining()).isLessThanOrEqualTo(MAX_SHOWN_BYTES);
    }
}
