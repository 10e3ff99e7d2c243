package io.waybill.core.engine.routing;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the limits say to one routed message.
 *
 * @param obstacle the first backlog that is full and blocks or fails; if there is one, none gets the message
 * @param dropping the backlogs that are full and drop
 */
public record Admission(@Nullable FullBacklog obstacle, List<FullBacklog> dropping) {

    public static final Admission UNHINDERED = new Admission(null, List.of());
}
