package io.waybill.amqpmessage;

import io.waybill.body.MessageFormats;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The annotations that the broker acts on, and the properties that stand for what only AMQP has, as Classic names them. */
final class AmqpNames {

    static final String JMS_TYPE = "x-opt-jms-msg-type";
    static final String DESTINATION_KIND = "x-opt-jms-dest";
    static final String REPLY_TO_KIND = "x-opt-jms-reply-to";
    static final String DELIVERY_TIME = "x-opt-delivery-time";
    static final String DELIVERY_DELAY = "x-opt-delivery-delay";
    static final String ORIGINAL_DESTINATION = "x-opt-original-destination";

    static final String CONTENT_TYPE = MessageFormats.AMQP_CONTENT_TYPE;
    static final String CONTENT_ENCODING = "JMS_AMQP_ContentEncoding";
    static final String REPLY_TO_GROUP = "JMS_AMQP_ReplyToGroupID";

    /** True on a bytes message whose body is a whole AMQP message. */
    static final String NATIVE = "JMS_AMQP_NATIVE";

    private static final String ANNOTATION_PREFIX = "JMS_AMQP_MA_";
    private static final String FOOTER_PREFIX = "JMS_AMQP_FT_";

    /** What these say is in a message's headers, so they are no properties. */
    private static final Set<String> IN_HEADERS =
            Set.of(JMS_TYPE, DESTINATION_KIND, REPLY_TO_KIND, DELIVERY_TIME, DELIVERY_DELAY, ORIGINAL_DESTINATION);

    private static final Map<String, String> SCHEDULE = Map.of(
            "x-opt-delivery-period", "AMQ_SCHEDULED_PERIOD",
            "x-opt-delivery-repeat", "AMQ_SCHEDULED_REPEAT",
            "x-opt-delivery-cron", "AMQ_SCHEDULED_CRON");

    private static final Set<String> NOT_THE_APPLICATIONS =
            Set.of(CONTENT_TYPE, CONTENT_ENCODING, REPLY_TO_GROUP, NATIVE);

    private AmqpNames() {}

    /** The property that shows this key of a section, or null for none. */
    static @Nullable String propertyOf(SectionType section, String key) {
        if (section == SectionType.MESSAGE_ANNOTATIONS) {
            return IN_HEADERS.contains(key) ? null : SCHEDULE.getOrDefault(key, ANNOTATION_PREFIX + key);
        }
        return section == SectionType.FOOTER ? FOOTER_PREFIX + key : key;
    }

    /** The key under which a property goes in this section, or null if it belongs elsewhere. */
    static @Nullable String keyOf(SectionType section, String property) {
        if (property.startsWith(ANNOTATION_PREFIX)) {
            String key = property.substring(ANNOTATION_PREFIX.length());
            return section == SectionType.MESSAGE_ANNOTATIONS && !IN_HEADERS.contains(key) ? key : null;
        } else if (property.startsWith(FOOTER_PREFIX)) {
            return section == SectionType.FOOTER ? property.substring(FOOTER_PREFIX.length()) : null;
        }
        return section == SectionType.APPLICATION_PROPERTIES && !NOT_THE_APPLICATIONS.contains(property)
                ? property
                : null;
    }
}
