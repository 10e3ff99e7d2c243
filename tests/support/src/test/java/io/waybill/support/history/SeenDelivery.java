package io.waybill.support.history;

/**
 * A message in an application's hands.
 *
 * @param intact whether its body was the one sent
 * @param work the transaction or acknowledgement that was to consume it
 */
record SeenDelivery(QueuedCopy copy, boolean redelivered, boolean intact, UnitOfWork work, long atUs) {

    /** An automatic acknowledgement leaves inside {@code receive()}, before the application can note the message. */
    long earliestUs() {
        return Math.min(atUs, work.askedUs);
    }

    @Override
    public String toString() {
        return "%s %s to %s".formatted(EventClock.show(atUs), redelivered ? "marked" : "unmarked", work);
    }
}
