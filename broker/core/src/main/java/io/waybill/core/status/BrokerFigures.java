package io.waybill.core.status;

import java.util.List;

/**
 * What belongs to no destination.
 *
 * @param diskRoomBytes how much more the disk itself can take
 * @param stalls the kinds that there are now
 */
public record BrokerFigures(
        int connections,
        long connectionsSinceStart,
        long memoryBytes,
        long diskBytes,
        long diskRoomBytes,
        List<Stall.Kind> stalls) {}
