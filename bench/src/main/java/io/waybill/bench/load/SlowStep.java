package io.waybill.bench.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.waybill.bench.load.TrafficShape.Receiving;
import io.waybill.bench.load.TrafficShape.Sending;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;

/** One client's action that gives a broker much to do at once. The scale multiplies the number of its messages. */
public enum SlowStep {
    KILLED_CONSUMER("a consumer that holds 100,000 messages of 4 groups loses its connection") {
        @Override
        public Prepared prepare(LoadClient client, double scale) throws JMSException, IOException {
            int messages = scaled(100_000, scale);
            fill(client, 4, messages);
            // On a bare socket, since the stock client would keep them all on this heap.
            Socket holder = client.connectToStomp();
            int held = hold(holder, messages);
            Session session = startedSession(client);
            MessageConsumer heir = session.createConsumer(new ActiveMQQueue(QUEUE + "?consumer.prefetchSize=0"));
            return new Prepared(held, limit -> {
                holder.close();
                receive(heir);
            });
        }
    },

    SELECTORS("1,000 consumers with different selectors meet a backlog of 100,000 that none of them wants") {
        @Override
        public Prepared prepare(LoadClient client, double scale) throws JMSException {
            int messages = scaled(100_000, scale);
            int consumers = 1_000;
            fill(client, FILL.groups(), messages);
            // A consumer that gets its own message has read past the whole backlog.
            sendInOneTransaction(client, new ActiveMQQueue(QUEUE), consumers, (message, number) -> {
                message.setIntProperty("wanted", number);
            });
            Session session = startedSession(client);
            return new Prepared(messages, limit -> {
                long endNs = System.nanoTime() + limit.toNanos();
                CountDownLatch served = new CountDownLatch(consumers);
                List<MessageConsumer> opened = new ArrayList<>();
                for (int number = 0; number < consumers; number++) {
                    opened.add(session.createConsumer(new ActiveMQQueue(QUEUE), "wanted = " + number));
                }
                for (MessageConsumer consumer : opened) {
                    consumer.setMessageListener(message -> served.countDown());
                }
                if (!served.await(endNs - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                    System.err.println(served.getCount() + " selectors had not reached the backlog's end");
                }
            });
        }
    },

    DELETE("a queue of 5 million messages is deleted") {
        @Override
        public Prepared prepare(LoadClient client, double scale) throws JMSException {
            int messages = scaled(5_000_000, scale);
            fill(client, FILL.groups(), messages);
            ActiveMQConnection connection = client.connect();
            connection.start();
            return new Prepared(messages, limit -> connection.destroyDestination(new ActiveMQQueue(QUEUE)));
        }
    },

    LARGE_MESSAGE("a message of 100 MB is sent and received") {
        @Override
        public Prepared prepare(LoadClient client, double scale) throws JMSException {
            int messages = scaled(1, scale);
            byte[] body = new byte[scaled(100 << 20, Math.min(1, scale))];
            Session session = startedSession(client);
            MessageProducer producer = session.createProducer(new ActiveMQQueue(QUEUE));
            MessageConsumer consumer = session.createConsumer(new ActiveMQQueue(QUEUE));
            return new Prepared(messages, limit -> {
                for (int number = 0; number < messages; number++) {
                    producer.send(JmsSender.message("large", body));
                    receive(consumer);
                }
            });
        }
    },

    WIDE_COMMIT("5,000 sends in one transaction go to 2,000 durable subscribers") {
        @Override
        public Prepared prepare(LoadClient client, double scale) throws JMSException {
            int messages = scaled(5_000, scale);
            ActiveMQTopic topic = new ActiveMQTopic(QUEUE);
            ActiveMQConnection connection = client.connect();
            connection.setClientID(QUEUE);
            Session session = connection.createSession();
            for (int number = 0; number < 2_000; number++) {
                session.createDurableSubscriber(topic, "s" + number).close();
            }
            return new Prepared(
                    messages, limit -> sendInOneTransaction(client, topic, messages, (message, number) -> {}));
        }
    },

    LIKES("a selector with 48 `LIKE`s meets 100 messages with a property of 256 KB") {
        @Override
        public Prepared prepare(LoadClient client, double scale) throws JMSException {
            int messages = scaled(100, scale);
            // Each pattern all but matches at each place, which is the worst for a search that backtracks.
            String text = "a".repeat(256 << 10);
            String prefix = "a".repeat(100) + "b";
            String selector = IntStream.range(0, 48)
                    .mapToObj(number -> "text LIKE '%" + prefix + number + "%'")
                    .collect(Collectors.joining(" OR "));
            sendInOneTransaction(client, new ActiveMQQueue(QUEUE), messages, (message, number) -> {
                message.setStringProperty("text", number == messages - 1 ? prefix + 0 : text);
            });
            Session session = startedSession(client);
            return new Prepared(messages, limit -> receive(session.createConsumer(new ActiveMQQueue(QUEUE), selector)));
        }
    };

    private static final String QUEUE = "slow";
    private static final TrafficShape FILL =
            TrafficShape.of(4, Sending.PIPELINED, Receiving.OPTIMIZED_ACK).withBodyBytes(16);
    private static final long RECEIVE_LIMIT_MS = 300_000;
    /** A broker that is silent for this long has given a consumer all that it may hold. */
    private static final int SILENCE_MS = 3_000;

    /** A step whose backlog and clients are in place. */
    public record Prepared(int messages, Action action) {}

    /** The step itself. One that is a long scan is followed for no longer than the limit. */
    public interface Action {
        void run(Duration limit) throws JMSException, IOException, InterruptedException;
    }

    private interface Properties {
        void set(Message message, int number) throws JMSException;
    }

    private final String description;

    SlowStep(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    public abstract Prepared prepare(LoadClient client, double scale) throws JMSException, IOException;

    private static int scaled(int count, double scale) {
        return (int) Math.ceil(count * scale);
    }

    private static void fill(LoadClient client, int groups, int messages) throws JMSException {
        new LoadProducers(client, FILL.withGroups(groups), QUEUE).send(messages);
    }

    private static Session startedSession(LoadClient client) throws JMSException {
        ActiveMQConnection connection = client.connect();
        connection.start();
        return connection.createSession();
    }

    private static void sendInOneTransaction(
            LoadClient client, Destination destination, int messages, Properties properties) throws JMSException {
        Session session = client.connect().createSession(true, Session.SESSION_TRANSACTED);
        MessageProducer producer = session.createProducer(destination);
        for (int number = 0; number < messages; number++) {
            Message message = session.createMessage();
            properties.set(message, number);
            producer.send(message);
        }
        session.commit();
    }

    private static void receive(MessageConsumer consumer) throws JMSException {
        if (consumer.receive(RECEIVE_LIMIT_MS) == null) {
            throw new IllegalStateException("no message in " + RECEIVE_LIMIT_MS + " ms");
        }
    }

    /** Takes up to this many messages without acknowledging any, and returns how many it got. */
    private static int hold(Socket socket, int messages) throws IOException {
        socket.setSoTimeout(SILENCE_MS);
        socket.getOutputStream()
                .write(
                        ("CONNECT\naccept-version:1.2\nhost:localhost\n\n\0SUBSCRIBE\nid:1\nack:client\ndestination:/queue/"
                                        + QUEUE + "\nactivemq.prefetchSize:" + messages + "\n\n\0")
                                .getBytes(ISO_8859_1));
        BufferedReader frames = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
        int held = 0;
        try {
            while (held < messages) {
                String line = Objects.requireNonNull(frames.readLine(), "the broker closed the consumer's connection");
                held += line.startsWith("message-id:") ? 1 : 0;
            }
        } catch (SocketTimeoutException silent) {
            return held;
        }
        return held;
    }
}
