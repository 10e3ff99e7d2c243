package io.waybill.core.status;

import java.util.List;

/**
 * Some of a queue's groups: those that are parked or retrying first, then the oldest.
 */
public record GroupPage(List<GroupStatus> groups, long total) {}
