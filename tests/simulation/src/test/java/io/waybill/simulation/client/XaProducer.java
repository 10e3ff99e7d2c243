package io.waybill.simulation.client;

import io.waybill.core.engine.api.Confirm;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.message.Body;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.message.PropertyMap;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Feeds the pipeline, in XA branches. */
public final class XaProducer extends SimulatedXaClient {

    private static final int GROUPS = 5;
    private static final int MAX_BODY_BYTES = 300;

    private final List<Message> sent = new ArrayList<>();
    private long number;

    public XaProducer(ClientContext context, String name, PipelineOracle oracle) {
        super(context, name, oracle);
    }

    @Override
    void work() throws Refusal {
        if (branch != null && (context.calm || random.oneIn(4))) {
            finish();
        } else if (!context.calm && random.oneIn(3)) {
            begin();
            Message message = write();
            sent.add(message);
            oracle.sending(message);
            connection.client.send(message, branch, Confirm.ONLY_IF_REFUSED, refusal -> {});
        }
    }

    private Message write() {
        number++;
        boolean scheduled = random.oneIn(4);
        Map<String, Integer> properties = new LinkedHashMap<>();
        if (scheduled) {
            properties.put(PipelineOracle.DELAY, random.among(1, 300, 4000));
            properties.put(PipelineOracle.REPEAT, random.among(0, 0, 2));
            properties.put("AMQ_SCHEDULED_PERIOD", random.among(0, 200));
        }
        String group = scheduled || random.oneIn(4) ? null : "group" + random.below(GROUPS);
        Body body = new Body(Body.Kind.BYTES, false, new byte[random.below(MAX_BODY_BYTES)]);
        return new Message(
                new MessageId(name, number),
                scheduled ? PipelineOracle.SCHEDULED : PipelineOracle.ENTRANCE,
                true,
                random.below(10),
                0,
                0,
                group,
                random.oneIn(20) ? -1 : 0,
                Long.toString(number),
                null,
                null,
                null,
                PropertyMap.encode(properties),
                Message.NO_BYTES,
                body);
    }

    @Override
    void decided() {
        sent.forEach(oracle::committed);
    }

    @Override
    void clear() {
        sent.clear();
    }
}
