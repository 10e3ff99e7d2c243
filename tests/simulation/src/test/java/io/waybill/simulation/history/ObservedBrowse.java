package io.waybill.simulation.history;

import java.util.List;

/** One look through a queue. {@code selector} may be null. */
public record ObservedBrowse(ObservedBacklog backlog, String selector, long startedAt, List<ObservedMessage> shown) {}
