package io.waybill.e2e.where;

import static io.waybill.support.client.Messages.padded;

import io.waybill.support.EndToEnd;
import io.waybill.support.broker.BrokerApi;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The base of these tests. They share one broker, on which the first word of a queue's name picks its policy. */
abstract class WithWhereBroker extends EndToEnd {

    static final String CONFIG = """
            trace: {search: [orderId]}
            destinations:
              - {queue: strict.>, ordering: strict, retry: {attempts: 3, delay: 1h, max-delay: 1h}}
              - {queue: park.>, ordering: strict, retry: {attempts: 1, then: park}}
              - {queue: thrice.>, retry: {attempts: 3, delay: 1ms, then: dead-letter}, dead-letter: failed}
              - {queue: block.>, disk-limit: 10kb, overflow: block, stall-after: 1s}
              - {queue: fail.>, disk-limit: 10kb, overflow: fail}
              - {queue: drop.>, memory-limit: 10kb, overflow: drop}
              - {queue: stall.>, stall-after: 1s}
              - {topic: limited.>, pending-limit: 1}
            """;

    /** One fits the limits above, and two do not. */
    static final String BIG = padded("big", 8_000);

    @RegisterExtension
    final BeforeEachCallback useSharedBroker = test -> use(test.getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .computeIfAbsent(WithWhereBroker.class, key -> startBroker(), BrokerFixture.class));

    final BrokerApi api() {
        return broker().api();
    }

    /** Sends one message and returns its id. */
    static String send(TextSender sender, String text) throws JMSException {
        return send(sender, sender.text(text));
    }

    static String send(TextSender sender, Message message) throws JMSException {
        sender.send(message);
        return message.getJMSMessageID();
    }

    final String sendInGroup(String destination, String group, String text) throws JMSException {
        TextSender sender = sender(destination);
        return send(sender, sender.grouped(group, text));
    }

    /** A consumer whose every rollback is a failed attempt, as it does no retrying of its own. */
    final TextReceiver failingConsumer(String destination) throws JMSException {
        return client().clientId(queue).transacted().maximumRedeliveries(0).consume(destination);
    }

    static void failOn(TextReceiver receiver, String text) throws JMSException {
        receiver.expect(text);
        receiver.rollback();
    }

    private static BrokerFixture startBroker() {
        try {
            return new BrokerFixture().config(CONFIG).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
