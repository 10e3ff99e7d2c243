package io.waybill.core.engine;

import io.waybill.core.state.Ledger;
import java.util.List;

/**
 * One queue at one moment.
 *
 * @param depth how many messages it holds, those in flight included
 * @param retrying how many are in their back-off
 * @param arrived always {@code depth} plus all that has {@code left}
 */
public record QueueStatus(
        String name,
        long depth,
        long inFlight,
        int consumers,
        long retrying,
        long parkedGroups,
        long arrived,
        List<Ledger.Line> left) {}
