package io.waybill.server.broker;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.core.message.Message;
import io.waybill.openwire.codec.AdvisoryOutline;
import io.waybill.stomp.codec.AdvisoryBodies;
import java.io.UncheckedIOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives STOMP subscribers what OpenWire keeps in an advisory. */
final class AdvisoryJson implements AdvisoryBodies {
    /** Loaded with the first advisory, and not at start-up. */
    private static final class Json {
        static final ObjectMapper MAPPER = new ObjectMapper();

        static byte[] of(Map<String, Object> outline) {
            try {
                return MAPPER.writeValueAsBytes(outline);
            } catch (JsonProcessingException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public byte @Nullable [] json(Message message) {
        Map<String, Object> outline = AdvisoryOutline.of(message);
        return outline == null ? null : Json.of(outline);
    }
}
