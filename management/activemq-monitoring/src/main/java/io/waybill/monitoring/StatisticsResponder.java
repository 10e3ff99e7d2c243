package io.waybill.monitoring;

import io.waybill.core.engine.api.ClientInfo;
import io.waybill.core.engine.api.Service;
import io.waybill.core.message.Body;
import io.waybill.core.message.Destination;
import io.waybill.core.message.JmsHeader;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import io.waybill.core.text.OneLine;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers requests to {@code ActiveMQ.Statistics.*} with map messages, as ActiveMQ's statistics plugin does. */
final class StatisticsResponder implements Service {

    static final String PREFIX = "ActiveMQ.Statistics.";

    private static final Logger LOG = LoggerFactory.getLogger(StatisticsResponder.class);
    private static final int REPLIES_PER_STEP = 256;

    private final Monitor monitor;

    /** Only the monitor's thread uses these two. */
    private @Nullable String producer;

    private long sent;

    StatisticsResponder(Monitor monitor) {
        this.monitor = monitor;
    }

    @Override
    public void answer(Message request, ClientInfo asker, Consumer<List<Message>> replies) {

        CompletableFuture<Integer> answered =
                monitor.read(asker.user(), asker.rights(), reader -> reply(request, reader, replies));
        answered.exceptionally(failure -> {
            LOG.warn(
                    "Left a statistics request from {} unanswered: {}",
                    asker.address(),
                    OneLine.of(String.valueOf(failure.getMessage())));
            return 0;
        });
    }

    private int reply(Message request, StatusReader reader, Consumer<List<Message>> replies) {
        List<Map<String, @Nullable Object>> maps = new StatisticsMaps(reader).answering(request);
        for (int from = 0; from < maps.size(); from += REPLIES_PER_STEP) {
            List<Message> step = maps.subList(from, Math.min(from + REPLIES_PER_STEP, maps.size())).stream()
                    .map(map -> message(request, map))
                    .toList();
            reader.onEngine(() -> replies.accept(step));
        }
        return maps.size();
    }

    private Message message(Message request, Map<String, @Nullable Object> map) {
        if (producer == null) {
            producer = MessageId.MINTED_PREFIX + UUID.randomUUID() + ":1:1";
        }
        Destination replyTo = Objects.requireNonNull(request.replyTo());
        return new Message(
                new MessageId(producer, ++sent),
                replyTo,
                false,
                JmsHeader.DEFAULT_PRIORITY,
                System.currentTimeMillis(),
                0,
                null,
                0,
                request.correlationId(),
                null,
                "Advisory",
                null,
                Message.NO_BYTES,
                Message.NO_BYTES,
                new Body(Body.Kind.MAP, false, map.isEmpty() ? null : PropertyMap.encode(map)));
    }
}
