package io.waybill.core.engine.session;

import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.routing.MessageAppender;
import io.waybill.core.engine.routing.MessageCopy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a send differs from an application's.
 *
 * @param isNew whether it is known not to be a resend, although its id was seen
 */
public record SendTerms(
        @Nullable Route route, boolean isNew, boolean ignoresLimits, MessageAppender.@Nullable Lineage lineage) {

    static final SendTerms USUAL = new SendTerms(null, false, false, null);

    /** Finds the backlogs of a message that does not simply go where it says. */
    @FunctionalInterface
    public interface Route {
        List<MessageCopy> copies() throws Refusal;
    }
}
