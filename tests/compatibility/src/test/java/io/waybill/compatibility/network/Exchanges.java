package io.waybill.compatibility.network;

import static io.waybill.compatibility.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.compatibility.fixture.Client;
import io.waybill.compatibility.fixture.ClientBuilder;
import io.waybill.compatibility.fixture.Receiver;
import io.waybill.compatibility.fixture.Sender;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TemporaryQueue;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQDestination;

/** What applications on two brokers of a network do with each other. */
final class Exchanges {
    private Exchanges() {}

    /** The temporary queue is known to the replier for as long as it exists. */
    static void requestAndReply(ClientBuilder asking, ClientBuilder answering, String queue) throws JMSException {
        Receiver server = answering.consume(queue);
        ActiveMQConnection serverSide = (ActiveMQConnection) server.client().connection();
        Client client = asking.connect();
        TemporaryQueue replies = client.session().createTemporaryQueue();
        Receiver waiting = new Receiver(client, client.session().createConsumer(replies));
        await("the replier to hear of " + replies).until(() -> !serverSide.isDeleted((ActiveMQDestination) replies));
        Sender sender = client.sender(queue);
        Message request = sender.text("question");
        request.setJMSReplyTo(replies);
        sender.send(request);

        Message got = server.expect("question");
        Sender replier = new Sender(server.client(), server.client().session().createProducer(got.getJMSReplyTo()));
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
