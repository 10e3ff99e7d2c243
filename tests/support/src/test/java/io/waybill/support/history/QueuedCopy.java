package io.waybill.support.history;

/** A message in one queue or subscription. A topic's message has a copy for each subscription. */
record QueuedCopy(MessageSource source, ProducedMessage message) {
    record Group(MessageSource source, String name) {}

    Group group() {
        return new Group(source, message.group());
    }

    @Override
    public String toString() {
        return source.name().equals(message.destination()) ? message.toString() : message + " for " + source;
    }
}
