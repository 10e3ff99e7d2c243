package io.waybill.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModifiedUtf8Test {

    @Test
    void everyCharacterIsWrittenAsTheJdkWritesItAndReadBack() throws IOException {
        for (int c = 0; c <= Character.MAX_VALUE; c++) {
            String text = "a" + (char) c;
            byte[] bytes = byTheJdk(text);

            assertThat(ModifiedUtf8.encode(text)).isEqualTo(bytes);
            assertThat(ModifiedUtf8.decodeStrictly(bytes, 0, bytes.length)).isEqualTo(text);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "plain", "Göteborg", "a\0b", "한 🚗\0🚗"})
    void textIsConvertedFromAndToStandardUtf8(String text) throws IOException {
        byte[] modified = byTheJdk(text);

        assertThat(ModifiedUtf8.fromStandard(text.getBytes(UTF_8), 0)).isEqualTo(modified);
        assertThat(ModifiedUtf8.toStandard(ByteBuffer.wrap(modified))).isEqualTo(UTF_8.encode(text));
    }

    @ParameterizedTest
    @CsvSource({"f09f9a97, 🚗", "61c3, a\uFFFD", "8061, \uFFFDa", "e28261, \uFFFDa"})
    void onlyALenientReadTakesStandardOrBrokenSequences(String hex, String text) {
        byte[] bytes = HexFormat.of().parseHex(hex);

        assertThat(ModifiedUtf8.decodeStrictly(bytes, 0, bytes.length)).isNull();
        assertThat(ModifiedUtf8.decodeLeniently(bytes, 0, bytes.length)).isEqualTo(text);
    }

    private static byte[] byTheJdk(String text) throws IOException {
        var out = new ByteArrayOutputStream();
        new DataOutputStream(out).writeUTF(text);
        return Arrays.copyOfRange(out.toByteArray(), Short.BYTES, out.size());
    }
}
