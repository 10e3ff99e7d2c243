package io.waybill.server.cli.demo;

import io.waybill.config.ConfigException;
import io.waybill.server.broker.StartException;
import io.waybill.server.cli.api.ApiException;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** The script. Each step acts through real clients and says who should receive what. */
public final class Demo implements AutoCloseable {

    private static final String FIRST = "consumer 1";
    private static final String SECOND = "consumer 2";

    private final TemporaryBroker broker;
    private final Transcript transcript;

    public Demo() throws IOException {
        this.broker = new TemporaryBroker(CarOrders.CONFIG);
        this.transcript = new Transcript(System.out);
    }

    public void play()
            throws WrongDeliveryException, JMSException, InterruptedException, ConfigException, StartException,
                    ApiException {
        URI address = broker.start();
        transcript.scene(
                "A throw-away broker runs at " + address + ". Every client below is the stock ActiveMQ client.");
        try (DemoClients clients = new DemoClients(address, "queue1")) {
            messageGroups(clients);
        }
        try (DemoClients clients = new DemoClients(address, "queue2?consumer.exclusive=true")) {
            exclusiveConsumers(clients);
        }
        try (DemoClients clients = new DemoClients(address, "queue3")) {
            restart(clients);
        }
        new CarOrders(transcript, address, broker.http()).play();
        transcript.scene("Every message arrived in order, where it should.");
    }

    private void messageGroups(DemoClients clients) throws WrongDeliveryException, JMSException, InterruptedException {
        transcript.scene("MESSAGE GROUPS: two transacted consumers share a queue");
        clients.start(FIRST);
        clients.start(SECOND);

        transcript.step("Send group1, group2, group1, group2");
        List<String> sent =
                List.of(clients.send("group1"), clients.send("group2"), clients.send("group1"), clients.send("group2"));
        List<ReceivedMessage> received = clients.await(sent.size());
        // Either consumer may get the first group; everything after follows from that.
        String stayer = received.contains(new ReceivedMessage(SECOND, sent.get(0))) ? SECOND : FIRST;
        String leaver = stayer.equals(FIRST) ? SECOND : FIRST;
        transcript.check(
                received,
                List.of(
                        new ReceivedMessage(stayer, sent.get(0)),
                        new ReceivedMessage(leaver, sent.get(1)),
                        new ReceivedMessage(stayer, sent.get(2)),
                        new ReceivedMessage(leaver, sent.get(3))),
                "a new group goes to the consumer with the fewest, and stays there");

        transcript.step("Stop " + leaver + ", which holds group2; send group2");
        clients.stop(leaver);
        expect(clients, "the other consumer takes the group over", new ReceivedMessage(stayer, clients.send("group2")));

        transcript.step("Start " + leaver + " again; send group1, group2");
        clients.start(leaver);
        expect(
                clients,
                "both groups stay where they are",
                new ReceivedMessage(stayer, clients.send("group1")),
                new ReceivedMessage(stayer, clients.send("group2")));

        transcript.step("Close group2: send it with JMSXGroupSeq = -1");
        expect(
                clients,
                "the closing message still goes to the group's holder",
                new ReceivedMessage(stayer, clients.sendLastOf("group2")));

        transcript.step("Send group2, group1, group2");
        expect(
                clients,
                "group2 starts afresh at the consumer that had no group; group1 stays",
                new ReceivedMessage(leaver, clients.send("group2")),
                new ReceivedMessage(stayer, clients.send("group1")),
                new ReceivedMessage(leaver, clients.send("group2")));
    }

    private void exclusiveConsumers(DemoClients clients)
            throws WrongDeliveryException, JMSException, InterruptedException {
        transcript.scene("EXCLUSIVE CONSUMERS: both subscribe with ?consumer.exclusive=true");
        clients.start(FIRST);
        clients.start(SECOND);

        transcript.step("Send four messages");
        expect(clients, "one consumer gets everything, in order", sendFor(FIRST, 4, clients));

        transcript.step("Stop " + FIRST + "; send three more");
        clients.stop(FIRST);
        expect(clients, "the next consumer takes over", sendFor(SECOND, 3, clients));
    }

    private void restart(DemoClients clients)
            throws WrongDeliveryException, JMSException, InterruptedException, ConfigException, StartException {
        transcript.scene("RESTART: the producer stays connected through failover:");
        clients.start(FIRST);

        transcript.step("Send two messages");
        expect(clients, "they are consumed and committed", sendFor(FIRST, 2, clients));

        transcript.step("Stop " + FIRST + "; send two; restart the broker; send one more; start " + FIRST);
        clients.stop(FIRST);
        ReceivedMessage[] stored = sendFor(FIRST, 2, clients);
        broker.start();
        ReceivedMessage afterRestart = new ReceivedMessage(FIRST, clients.send(null));
        clients.start(FIRST);
        expect(clients, "what waited is still there, and what was consumed is not", stored[0], stored[1], afterRestart);
    }

    private static ReceivedMessage[] sendFor(String consumer, int count, DemoClients clients) throws JMSException {
        List<ReceivedMessage> expected = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            expected.add(new ReceivedMessage(consumer, clients.send(null)));
        }
        return expected.toArray(ReceivedMessage[]::new);
    }

    private void expect(DemoClients clients, String lesson, ReceivedMessage... expected)
            throws WrongDeliveryException, InterruptedException {
        transcript.check(clients.await(expected.length), List.of(expected), lesson);
    }

    /** Stops the broker and removes its data, also while {@link #play} runs on another thread. */
    @Override
    public void close() throws IOException {
        broker.close();
    }
}
