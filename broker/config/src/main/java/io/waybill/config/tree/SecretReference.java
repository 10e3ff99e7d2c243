package io.waybill.config.tree;

import io.waybill.config.settings.SourceLine;

/**
 * A secret that the file did not spell out.
 *
 * @param source says where it is kept, and is printed in its place
 */
public record SecretReference(String value, Mapping source) implements ConfigNode {

    @Override
    public SourceLine place() {
        return source.place();
    }

    @Override
    public String toString() {
        return "the secret at " + place();
    }
}
