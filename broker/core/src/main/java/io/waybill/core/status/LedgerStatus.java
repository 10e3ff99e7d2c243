package io.waybill.core.status;

import io.waybill.core.state.Ledger;
import java.util.List;

/**
 * What arrived always equals what is held plus all that left.
 */
public record LedgerStatus(long arrived, long held, List<Ledger.Line> left) {}
