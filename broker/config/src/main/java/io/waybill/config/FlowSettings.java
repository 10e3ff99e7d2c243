package io.waybill.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the broker needs in order to run its flows and mediations.
 *
 * @param mediations for each mediation's name, the destinations and patterns that it is attached to
 * @param folder holds {@code lib}, and is where a route's relative paths start
 */
public record FlowSettings(List<Source> sources, Map<String, List<String>> mediations, Path folder) {

    public static final FlowSettings NONE = new FlowSettings(List.of(), Map.of(), Path.of(""));

    /**
     * A route file, or a folder of them.
     *
     * @param user whose rights its flows have
     */
    public record Source(Path path, @Nullable String user) {}

    public FlowSettings {
        sources = List.copyOf(sources);
        mediations = Map.copyOf(mediations);
    }

    public boolean isEmpty() {
        return sources.isEmpty() && mediations.isEmpty();
    }
}
