package io.waybill.bench.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** RabbitMQ with quorum queues, which are its only ones that sync before they confirm. It serves only AMQP. */
public final class RabbitMqProduct implements BrokerProduct {
    /** AMQP 1.0 makes no queues, so each run's is declared beforehand. */
    private static final int QUEUES = 32;

    private static final String QUEUE = """
            {"name": "amqp.%d", "vhost": "/", "durable": true, "auto_delete": false, "arguments": {"x-queue-type": "quorum"}}""";

    private static final String DEFINITIONS = """
            {"vhosts": [{"name": "/"}],
             "users": [{"name": "guest", "password": "guest", "tags": []}],
             "permissions": [{"user": "guest", "vhost": "/", "configure": ".*", "write": ".*", "read": ".*"}],
             "queues": [%s]}
            """;

    private final Path programs;

    /** That folder has {@code rabbitmq-server}, {@code erl} and {@code epmd}. */
    public RabbitMqProduct(Path programs) {
        this.programs = programs.toAbsolutePath();
    }

    @Override
    public String name() {
        return "RabbitMQ";
    }

    @Override
    public BrokerSetup relevantPartOf(BrokerSetup setup) {
        return BrokerSetup.STANDARD;
    }

    @Override
    public boolean speaksOpenWire() {
        return false;
    }

    @Override
    public String addressOf(String destination) {
        return "/queues/" + destination;
    }

    @Override
    public ProcessBuilder install(BrokerSetup setup, Path folder, NodePorts ports, List<NodePorts> members)
            throws IOException {
        String queues =
                IntStream.rangeClosed(1, QUEUES).mapToObj(QUEUE::formatted).collect(Collectors.joining(","));
        Path definitions = Files.writeString(folder.resolve("definitions.json"), DEFINITIONS.formatted(queues));
        Path config = Files.writeString(folder.resolve("rabbitmq.conf"), """
                listeners.tcp.1 = 127.0.0.1:%d
                distribution.listener.interface = 127.0.0.1
                definitions.import_backend = local_filesystem
                definitions.local.path = %s
                """.formatted(ports.openWire(), definitions));
        // Its own epmd would outlive it.
        ProcessBuilder command = new ProcessBuilder("sh", "-c", "epmd & exec rabbitmq-server");
        command.environment()
                .putAll(Map.of(
                        "PATH",
                        programs + ":" + System.getenv("PATH"),
                        "HOME",
                        folder.toString(),
                        "ERL_EPMD_ADDRESS",
                        "127.0.0.1",
                        "ERL_EPMD_PORT",
                        Integer.toString(ports.http()),
                        "RABBITMQ_DIST_PORT",
                        Integer.toString(ports.cluster()),
                        "RABBITMQ_NODENAME",
                        "bench@localhost",
                        "RABBITMQ_CONFIG_FILE",
                        config.toString(),
                        "RABBITMQ_MNESIA_BASE",
                        folder.resolve("data").toString(),
                        "RABBITMQ_LOGS",
                        "-",
                        // Only then does the script become the broker's process.
                        "RABBITMQ_ALLOW_INPUT",
                        "true"));
        return command;
    }

    @Override
    public String describe(BrokerSetup setup, Path folder, Path log) throws IOException {
        Matcher version = Pattern.compile("Starting RabbitMQ (\\S+)").matcher(Files.readString(log));
        return "RabbitMQ " + (version.find() ? version.group(1) : "of an unknown version")
                + ": its defaults, and a quorum queue on one node. It knows no groups";
    }
}
