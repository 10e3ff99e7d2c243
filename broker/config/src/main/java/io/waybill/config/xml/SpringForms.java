package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SourceLine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Spring has several ways to say one thing. This folds {@code <property>}, values written as elements and references
 * by id into the plain form, in which a value is an attribute and an object is a child inside a wrapper.
 */
final class SpringForms {

    /** Both end references that form a circle or multiply. */
    private static final int MAX_DEPTH = 128;

    private static final int MAX_ELEMENTS = 200_000;

    private static final Set<String> COLLECTIONS = Set.of("list", "set", "array");
    private static final Set<String> NOT_SETTINGS = Set.of("description", "value");

    private final Placeholders placeholders;
    private final Map<String, Tag> byId = new HashMap<>();
    private final Set<String> referenced = new HashSet<>();
    private int elements;

    SpringForms(List<Tag> topLevel, Placeholders placeholders) {
        this.placeholders = placeholders;
        for (Tag tag : topLevel) {
            if (!tag.attribute("id").isEmpty() && !tag.name().equals("broker")) {
                byId.put(tag.attribute("id"), tag);
            }
        }
    }

    Element fold(Tag tag) throws ConfigException {
        return fold(tag, 0);
    }

    /** Whether it has been folded into the element that refers to it. */
    boolean isReferenced(Tag tag) {
        return referenced.contains(tag.attribute("id"));
    }

    /** For what is not ActiveMQ's own. */
    static Element asWritten(Tag tag, Placeholders placeholders) {
        List<Element> children = tag.children().stream()
                .map(child -> asWritten(child, placeholders))
                .toList();
        return new Element(tag, tag.attributes(), children, placeholders);
    }

    private Element fold(Tag tag, int depth) throws ConfigException {
        if (depth > MAX_DEPTH || ++elements > MAX_ELEMENTS) {
            throw tag.place().error("the references between beans form a circle, or are too many");
        }
        if (tag.name().equals("bean")) {
            return asWritten(tag, placeholders);
        }
        Map<String, SettingText> attributes = new LinkedHashMap<>();
        List<Tag> children = new ArrayList<>();
        for (SettingText attribute : tag.attributes().values()) {
            Optional<Tag> target = attribute.value().startsWith("#")
                    ? resolve(attribute.value().substring(1))
                    : Optional.empty();
            if (target.isPresent()) {
                children.add(new Tag(attribute.place(), attribute.setting(), Map.of(), contents(target.get()), ""));
            } else {
                attributes.put(attribute.setting(), attribute);
            }
        }
        for (Tag written : tag.children()) {
            Tag child = written.name().equals("property") ? fromProperty(written) : written;
            if (isValue(child) && !attributes.containsKey(child.name())) {
                attributes.put(child.name(), new SettingText(child.place(), child.name(), child.text()));
            } else {
                children.addAll(contents(child));
            }
        }
        List<Element> folded = new ArrayList<>();
        for (Tag child : children) {
            folded.add(fold(child, depth + 1));
        }
        return new Element(tag, attributes, folded, placeholders);
    }

    private Tag fromProperty(Tag property) {
        String name = property.attribute("name");
        SourceLine place = property.place();
        if (name.isEmpty()) {
            return property;
        }
        if (!property.attribute("ref").isEmpty()) {
            Map<String, SettingText> target = Map.of("bean", new SettingText(place, "bean", property.attribute("ref")));
            return new Tag(place, name, Map.of(), List.of(new Tag(place, "ref", target, List.of(), "")), "");
        }
        List<Tag> inside = property.children();
        if (inside.size() == 1 && inside.get(0).name().equals("value")) {
            return new Tag(place, name, Map.of(), List.of(), inside.get(0).text());
        }
        return new Tag(place, name, Map.of(), inside, property.attribute("value"));
    }

    /** What a tag stands for: the bean that it refers to, the members of a list, or itself. */
    private List<Tag> contents(Tag tag) {
        if (COLLECTIONS.contains(tag.name())) {
            return tag.children().stream().map(this::dereferenced).toList();
        }
        return List.of(dereferenced(tag));
    }

    private Tag dereferenced(Tag tag) {
        return tag.name().equals("ref")
                ? resolve(tag.attribute("bean") + tag.attribute("local")).orElse(tag)
                : tag;
    }

    private Optional<Tag> resolve(String id) {
        Optional<Tag> target = Optional.ofNullable(byId.get(id));
        target.ifPresent(found -> referenced.add(id));
        return target;
    }

    private static boolean isValue(Tag tag) {
        return tag.attributes().isEmpty()
                && tag.children().isEmpty()
                && !tag.text().isEmpty()
                && !NOT_SETTINGS.contains(tag.name());
    }
}
