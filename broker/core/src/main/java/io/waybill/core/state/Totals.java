package io.waybill.core.state;

/** What all backlogs hold together. A message counts once for each backlog that holds it. */
public final class Totals {

    long entries;
    long diskBytes;

    public long entries() {
        return entries;
    }

    public long diskBytes() {
        return diskBytes;
    }
}
