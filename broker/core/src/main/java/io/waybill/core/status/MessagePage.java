package io.waybill.core.status;

import java.util.List;

/**
 * Some of a queue's messages. {@code next} is the position to go on from, or -1 at the end.
 */
public record MessagePage(List<ListedMessage> messages, long next) {}
