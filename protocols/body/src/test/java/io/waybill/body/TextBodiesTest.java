package io.waybill.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class TextBodiesTest {

    @Test
    void aMediaTypeDecidesWhateverTheContentIs() {
        assertThat(TextBodies.isText("application/atom+XML; charset=utf-16", new byte[1]))
                .isTrue();
        assertThat(TextBodies.isText("application/octet-stream", "text".getBytes(UTF_8)))
                .isFalse();
    }

    @Test
    void contentWithoutATypeIsTextIfItIsUtf8WithNoNul() {
        assertThat(TextBodies.isText(null, new byte[0])).isTrue();
        assertThat(TextBodies.isText(null, "Göteborg".getBytes(UTF_8))).isTrue();
        assertThat(TextBodies.isText(null, "Göteborg".getBytes(ISO_8859_1))).isFalse();
        assertThat(TextBodies.isText(null, "a\0b".getBytes(UTF_8))).isFalse();
    }

    @Test
    void aLargeBodyIsCheckedToItsLastByte() {
        byte[] cars = "a🚗".repeat(10_000).getBytes(UTF_8);

        assertThat(TextBodies.isUtf8(cars)).isTrue();
        assertThat(TextBodies.isUtf8(Arrays.copyOf(cars, cars.length - 1))).isFalse();
    }
}
