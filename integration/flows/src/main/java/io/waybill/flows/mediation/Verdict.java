package io.waybill.flows.mediation;

import io.waybill.flows.work.Letter;
import io.waybill.flows.work.Work;
import java.util.Optional;

/** What a mediation makes of one message. */
@FunctionalInterface
public interface Verdict {

    /** Returns the message as it goes on, or nothing to discard it. New messages are sent through the work. */
    Optional<Letter> on(Letter letter, Work work) throws Exception;
}
