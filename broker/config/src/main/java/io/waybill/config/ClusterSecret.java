package io.waybill.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the nodes of a cluster prove to each other.
 *
 * @param previous counts too, while the nodes change to {@code current} one at a time
 */
public record ClusterSecret(String current, @Nullable String previous) {

    public List<String> all() {
        return previous == null ? List.of(current) : List.of(current, previous);
    }

    @Override
    public String toString() {
        return "a secret";
    }
}
