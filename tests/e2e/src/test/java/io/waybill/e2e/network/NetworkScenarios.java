package io.waybill.e2e.network;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.client.ClientBuilder;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TemporaryQueue;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQDestination;

/** What applications on two brokers of a network do with each other. */
final class NetworkScenarios {
    private NetworkScenarios() {}

    /** The temporary queue is known to the replier for as long as it exists. */
    static void requestAndReply(ClientBuilder asking, ClientBuilder answering, String queue) throws JMSException {
        TextReceiver server = answering.consume(queue);
        ActiveMQConnection serverSide = (ActiveMQConnection) server.client().connection();
        JmsClient client = asking.connect();
        TemporaryQueue replies = client.session().createTemporaryQueue();
        TextReceiver waiting = new TextReceiver(client, client.session().createConsumer(replies));
        await("the replier to hear of " + replies).until(() -> !serverSide.isDeleted((ActiveMQDestination) replies));
        TextSender sender = client.sender(queue);
        Message request = sender.text("question");
        request.setJMSReplyTo(replies);
        sender.send(request);

        Message got = server.expect("question");
        TextSender replier =
                new TextSender(server.client(), server.client().session().createProducer(got.getJMSReplyTo()));
        Message reply = replier.text("answer");
        reply.setJMSCorrelationID(got.getJMSMessageID());
        replier.send(reply);

        assertThat(waiting.expect("answer").getJMSCorrelationID()).isEqualTo(request.getJMSMessageID());
        client.close();
        await("the replier to hear that " + replies + " is gone")
                .until(() -> serverSide.isDeleted((ActiveMQDestination) replies));
        server.disconnect();
    }
}
