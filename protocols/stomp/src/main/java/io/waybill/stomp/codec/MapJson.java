package io.waybill.stomp.codec;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** {@code jms-map-json}: an element is a member, and elements of one name share an array. */
final class MapJson {

    private static final JsonFactory JSON = new JsonFactory();

    /** Classic writes any text that reads as one of these without quotes, also that of a string. */
    private static final Pattern LITERAL =
            Pattern.compile("true|false|0|-?[1-9]\\d{0,18}|-?(0|[1-9]\\d{0,18})\\.\\d{0,18}[1-9]");

    private static final Pattern DECIMAL = Pattern.compile("-?\\d+\\.\\d+(E-?\\d+)?");

    private MapJson() {}

    static String write(MapElement map) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            writeMembers(List.of(map), out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void writeMembers(List<MapElement> elements, JsonGenerator out) throws IOException {
        Map<String, List<MapElement>> byName = elements.stream()
                .collect(Collectors.groupingBy(MapElement::name, LinkedHashMap::new, Collectors.toList()));
        out.writeStartObject();
        for (Map.Entry<String, List<MapElement>> member : byName.entrySet()) {
            boolean several = member.getValue().size() > 1;
            out.writeFieldName(member.getKey());
            if (several) {
                out.writeStartArray();
            }
            for (MapElement element : member.getValue()) {
                writeValue(element, out);
            }
            if (several) {
                out.writeEndArray();
            }
        }
        out.writeEndObject();
    }

    private static void writeValue(MapElement element, JsonGenerator out) throws IOException {
        String text = element.text();
        boolean decimal = element.name().equals("double") || element.name().equals("float");
        if (!element.children().isEmpty()) {
            writeMembers(element.children(), out);
        } else if (decimal && DECIMAL.matcher(text).matches()) {
            out.writeRawValue(text.endsWith(".0") ? text.substring(0, text.length() - 2) : text);
        } else if (LITERAL.matcher(text).matches() && isExactAsALiteral(text)) {
            out.writeRawValue(text);
        } else {
            out.writeString(text);
        }
    }

    /** Digits that a long or a double would change stay in quotes. */
    private static boolean isExactAsALiteral(String text) {
        return text.contains(".")
                ? Double.toString(Double.parseDouble(text)).equals(text)
                : Character.isLetter(text.charAt(0)) || new BigInteger(text).bitLength() < Long.SIZE;
    }

    /** Throws {@link IllegalArgumentException} for what is not of this form. */
    static MapElement read(byte[] utf8) {
        try (JsonParser in = JSON.createParser(utf8)) {
            MapElement.require(in.nextToken() == JsonToken.START_OBJECT, "it is not a JSON object");
            List<MapElement> members = readMembers(in, 1);
            MapElement.require(members.size() == 1 && in.nextToken() == null, "it is not one map");
            return members.get(0);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e.getOriginalMessage(), e);
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private static List<MapElement> readMembers(JsonParser in, int depth) throws IOException {
        MapElement.require(depth <= MapElement.MAX_DEPTH, "it nests too deeply");
        List<MapElement> elements = new ArrayList<>();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
            if (in.nextToken() == JsonToken.START_ARRAY) {
                while (in.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(readValue(name, in, depth));
                }
            } else {
                elements.add(readValue(name, in, depth));
            }
        }
        return elements;
    }

    private static MapElement readValue(String name, JsonParser in, int depth) throws IOException {
        MapElement.require(in.currentToken() != JsonToken.START_ARRAY, "an array is directly inside an array");
        return in.currentToken() == JsonToken.START_OBJECT
                ? MapElement.parent(name, readMembers(in, depth + 1))
                : MapElement.leaf(name, in.getValueAsString(""));
    }
}
