package io.waybill.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.bench.check.DeliveryFaults;
import jakarta.jms.JMSException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.ActiveMQQueue;

/**
 * A blocking sender that times its sends. It has a JVM of its own, since the pauses of a client that handles huge
 * messages or thousands of consumers would count as the broker's. For each line that it reads it prints a lap.
 */
public final class NeighbourSender implements AutoCloseable {
    private static final String QUEUE = "neighbour";
    private static final TrafficShape SHAPE =
            TrafficShape.ONE_BY_ONE.withGroups(1).withBodyBytes(200);

    /** The sends between two questions. */
    public record Lap(double sendsPerSecond, double longestWaitMs) {}

    private final LoadClient client;
    private final Process process;
    private final BufferedReader laps;
    private long sent;

    public NeighbourSender(LoadClient client) throws IOException {
        this.client = client;
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-Xmx64m",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                        "-cp",
                        System.getProperty("java.class.path"),
                        NeighbourSender.class.getName(),
                        client.url())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        laps = process.inputReader(UTF_8);
    }

    /** Waits, and then ends the lap as soon as the send that is under way is confirmed. */
    public Lap lapAfter(long waitMs) throws IOException, InterruptedException {
        TimeUnit.MILLISECONDS.sleep(waitMs);
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
        return readLap();
    }

    /** Stops the sender, and checks that all its messages arrive. */
    public DeliveryFaults finish() throws IOException, JMSException, InterruptedException {
        process.getOutputStream().close();
        readLap();
        LoadConsumers consumer = LoadConsumers.ofBacklog(client, SHAPE, QUEUE);
        consumer.start();
        consumer.awaitConsumed(sent);
        return consumer.finish(new long[] {sent});
    }

    private Lap readLap() throws IOException {
        String line = laps.readLine();
        if (line == null) {
            throw new IllegalStateException("the neighbour's sender failed");
        }
        long[] figures =
                Stream.of(line.split(" ", -1)).mapToLong(Long::parseLong).toArray();
        sent += figures[0];
        return new Lap(figures[0] * 1e9 / figures[1], figures[2] / 1e6);
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }

    /** Sends to the URL until its input ends. A lap is printed as its sends, its nanoseconds and its longest wait. */
    public static void main(String[] arguments) throws JMSException, InterruptedException {
        ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory(arguments[0]);
        factory.setSendTimeout((int) LoadClient.STALL_LIMIT.toMillis());
        BlockingQueue<Integer> requests = new LinkedBlockingQueue<>();
        Thread reader = new Thread(() -> {
            new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(line -> requests.add(0));
            requests.add(-1);
        });
        reader.setDaemon(true);
        reader.start();
        try (var connection = factory.createConnection()) {
            var producer = connection.createSession().createProducer(new ActiveMQQueue(QUEUE));
            byte[] body = new byte[SHAPE.bodyBytes()];
            int sequence = 0;
            do {
                int first = sequence;
                long startNs = System.nanoTime();
                long lastNs = startNs;
                long longestNs = 0;
                do {
                    BodyHeader.write(body, 0, sequence++, 0);
                    producer.send(JmsSender.message("g0", body));
                    long nowNs = System.nanoTime();
                    longestNs = Math.max(longestNs, nowNs - lastNs);
                    lastNs = nowNs;
                } while (requests.isEmpty());
                System.out.println((sequence - first) + " " + (lastNs - startNs) + " " + longestNs);
            } while (requests.take() >= 0);
        }
    }
}
