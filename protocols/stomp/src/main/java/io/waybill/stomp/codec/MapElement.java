package io.waybill.stomp.codec;

import io.waybill.core.message.PropertyMap;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A value of a map message, as the tree that ActiveMQ Classic writes for a {@code transformation}. Its name is its
 * type. Reading one makes only the types that a map message can hold, and loads no class.
 */
record MapElement(String name, String text, List<MapElement> children) {

    /** Each level of a map takes two elements. */
    static final int MAX_DEPTH = 2 * PropertyMap.MAX_DEPTH + 1;

    static MapElement of(@Nullable Object value) {
        if (value instanceof Map<?, ?> map) {
            return parent(
                    "map",
                    map.entrySet().stream()
                            .map(entry -> parent("entry", List.of(of(entry.getKey()), of(entry.getValue()))))
                            .toList());
        } else if (value instanceof List<?> list) {
            return parent("list", list.stream().map(MapElement::of).toList());
        } else if (value instanceof byte[] bytes) {
            return leaf("byte-array", Base64.getEncoder().encodeToString(bytes));
        } else if (value == null) {
            return leaf("null", "");
        }
        String type = value instanceof Integer
                ? "int"
                : value instanceof Character
                        ? "char"
                        : value.getClass().getSimpleName().toLowerCase(Locale.ROOT);
        return leaf(type, value.equals('\0') ? "" : value.toString());
    }

    static MapElement leaf(String name, String text) {
        return new MapElement(name, text, List.of());
    }

    static MapElement parent(String name, List<MapElement> children) {
        return new MapElement(name, "", children);
    }

    /** Throws {@link IllegalArgumentException} unless it is a map. */
    Map<String, @Nullable Object> toMap() {
        require((name.equals("map") || name.equals("linked-hash-map")) && text.isBlank(), "it is not a map");
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        for (MapElement entry : children) {
            require(entry.name.equals("entry") && entry.children.size() == 2, "an entry needs a name and a value");
            // The members of a JSON object have no order, so the name is the first of them that is a string.
            int key = entry.children.get(0).name.equals("string") ? 0 : 1;
            require(entry.children.get(key).name.equals("string"), "an entry's name must be a string");
            entries.put(
                    entry.children.get(key).text, entry.children.get(1 - key).toValue());
        }
        return entries;
    }

    private @Nullable Object toValue() {
        if (name.equals("map") || name.equals("linked-hash-map")) {
            return toMap();
        } else if (name.equals("list")) {
            require(text.isBlank(), "a list has text in it");
            List<@Nullable Object> values = new ArrayList<>();
            children.forEach(child -> values.add(child.toValue()));
            return values;
        }
        require(children.isEmpty(), "only a map or a list can have values in it");
        return switch (name) {
            case "null" -> null;
            case "string" -> text;
            case "boolean" -> Boolean.valueOf(text.strip());
            case "byte" -> Byte.valueOf(text.strip());
            case "short" -> Short.valueOf(text.strip());
            case "int" -> Integer.valueOf(text.strip());
            case "long" -> Long.valueOf(text.strip());
            case "float" -> Float.valueOf(text);
            case "double" -> Double.valueOf(text);
            case "char" -> text.isEmpty() ? '\0' : text.charAt(0);
            case "byte-array" -> Base64.getDecoder().decode(text.replaceAll("\\s", ""));
            default -> throw new IllegalArgumentException("a map cannot hold a " + BadFrameException.brief(name));
        };
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
