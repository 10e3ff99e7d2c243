package io.waybill.core.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PropertyMapTest {

    private static Map<String, Object> everyType() {
        Map<String, Object> entries = new LinkedHashMap<>();
        entries.put("null", null);
        entries.put("boolean", true);
        entries.put("byte", (byte) -2);
        entries.put("char", 'é');
        entries.put("short", (short) -300);
        entries.put("int", -70_000);
        entries.put("long", Long.MIN_VALUE);
        entries.put("float", 1.5f);
        entries.put("double", -2.25);
        entries.put("größe", "nul \0, euro €, parcel 📦");
        entries.put("nested", Map.of("list", List.of(1, "two", Map.of())));
        return entries;
    }

    @Test
    void everyTypeComesBackInOrder() {
        Map<String, Object> entries = everyType();
        entries.put("big", "€".repeat(70_000));
        assertThat(PropertyMap.decode(PropertyMap.encode(entries))).containsExactlyEntriesOf(entries);
        assertThat(PropertyMap.get(PropertyMap.encode(Map.of("b", new byte[] {1, 2})), "b"))
                .isEqualTo(new byte[] {1, 2});
    }

    @Test
    void theStoredLayoutNeverChanges() {
        assertThat(PropertyMap.encode(Map.of("a", "é"))).asHexString().isEqualTo("00000001000161090002C3A9");
        assertThat(PropertyMap.encode(Map.of())).isEmpty();
    }

    @Test
    void standardUtf8IsReadAndBrokenSequencesAreReplaced() {
        byte[] map = HexFormat.of().parseHex("00000001000161090007F09F93A6FFE241");
        assertThat(PropertyMap.get(map, "a")).isEqualTo("📦\uFFFD\uFFFDA");
    }

    @Test
    void propertiesAreAddedReplacedAndRemoved() {
        byte[] one = PropertyMap.with(Message.NO_BYTES, "a", 1);
        byte[] two = PropertyMap.with(PropertyMap.with(one, "b", "x"), "a", 2L);

        assertThat(PropertyMap.decode(two)).isEqualTo(Map.of("a", 2L, "b", "x"));
        assertThat(PropertyMap.decode(PropertyMap.without(two, "a"))).isEqualTo(Map.of("b", "x"));
        assertThat(PropertyMap.without(one, "a")).isEmpty();
        assertThat(PropertyMap.get(one, "b")).isNull();
    }

    @Test
    void deepNestingIsRefused() {
        ByteBuffer map = ByteBuffer.allocate(100_000).putInt(1).putShort((short) 0);
        while (map.remaining() >= 5) {
            map.put((byte) 12).putInt(1);
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PropertyMap.validate(map.array()))
                .withMessageContaining("nest more than 32");
    }

    @Test
    void anOversizedMapIsRefused() {
        byte[] map = PropertyMap.encode(Map.of("a", new byte[PropertyMap.MAX_BYTES]));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PropertyMap.validate(map))
                .withMessageContaining("the limit is");
    }

    @Test
    void tooManyPropertiesAreRefused() {
        byte[] map = PropertyMap.encode(IntStream.rangeClosed(0, PropertyMap.MAX_ENTRIES)
                .boxed()
                .collect(Collectors.toMap(String::valueOf, number -> true)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PropertyMap.validate(map))
                .withMessageContaining("65537 properties");
    }

    @Test
    void everyCutIsRefused() {
        byte[] map = PropertyMap.encode(everyType());
        for (int length = 1; length < map.length; length++) {
            byte[] cut = Arrays.copyOf(map, length);
            assertThatIllegalArgumentException().isThrownBy(() -> PropertyMap.validate(cut));
        }
    }

    @Test
    void whateverPassesValidationCanBeDecodedAndEdited() {
        var random = new Random(1);
        int passed = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] map = PropertyMap.encode(everyType());
            map[random.nextInt(map.length)] = (byte) random.nextInt();
            try {
                PropertyMap.validate(map);
            } catch (IllegalArgumentException refused) {
                continue;
            }
            passed++;
            assertThat(PropertyMap.decode(PropertyMap.with(map, "added", 1))).containsEntry("added", 1);
        }
        assertThat(passed).isBetween(1, 19_999);
    }
}
