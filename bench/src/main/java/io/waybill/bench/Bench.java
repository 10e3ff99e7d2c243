package io.waybill.bench;

import io.waybill.bench.broker.ArtemisProduct;
import io.waybill.bench.broker.BrokerProduct;
import io.waybill.bench.broker.ClassicProduct;
import io.waybill.bench.broker.MosquittoProduct;
import io.waybill.bench.broker.RabbitMqProduct;
import io.waybill.bench.broker.WaybillProduct;
import io.waybill.bench.load.LoadClient;
import io.waybill.bench.load.TrafficShape;
import io.waybill.bench.report.Chart;
import io.waybill.bench.report.MachineDescription;
import io.waybill.bench.report.ManualPage;
import io.waybill.bench.report.MarkdownReport;
import io.waybill.bench.report.Results;
import io.waybill.bench.workload.BenchWorkload;
import io.waybill.bench.workload.BenchWorkloads;
import io.waybill.bench.workload.EverydayWorkloads;
import io.waybill.bench.workload.RunParameters;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.activemq.ActiveMQConnectionMetaData;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The command behind {@code bench/run}. */
@Command(
        name = "bench/run",
        sortOptions = false,
        usageHelpWidth = 110,
        description = "Measures Waybill, ActiveMQ Classic and Artemis in turn, and checks loss, duplicates and order.")
public final class Bench implements Callable<Integer> {
    private static final long MIN_BACKLOG = 10_000;
    /** One transaction takes at most 250,000 sends. */
    private static final int MAX_SCALE = 50;
    /** A few messages for each of 20 subscribers must fit the client's heap. */
    private static final int MAX_BODY_BYTES = 4 << 20;

    private final Path checkout =
            Path.of(System.getProperty("bench.checkout", ".")).toAbsolutePath();

    @Option(
            names = "--brokers",
            split = ",",
            paramLabel = "NAME",
            description = "waybill, classic, artemis. Default: all.")
    List<String> brokerNames = new ArrayList<>();

    @Option(
            names = "--rabbitmq",
            paramLabel = "DIR",
            description =
                    "Adds the broker rabbitmq to amqp and cluster-amqp. The folder has rabbitmq-server, erl and epmd.")
    @Nullable
    Path rabbitMqPrograms;

    @Option(
            names = "--mosquitto",
            paramLabel = "PROGRAM",
            description = "Adds the broker mosquitto to the workload mqtt-qos0.")
    @Nullable
    Path mosquitto;

    @Option(
            names = "--baseline",
            paramLabel = "DIR",
            description = "Adds the broker baseline, which is another checkout of Waybill.")
    @Nullable
    Path baseline;

    @Option(
            names = "--workloads",
            split = ",",
            paramLabel = "NAME",
            description = {
                "Default: pipelined, tx100, fanout, sync16, sync1, latency, stomp, amqp, mqtt-qos1, mqtt-qos0, bridge,"
                        + " cluster, cluster-amqp, strict, trace-cost, backlog, failover, startup.",
                "Only when named, on Waybill alone: deep-backlog, deep-restart, deep-failover, own-groups,"
                        + " crowded, keep-cost, mqtt-fleet, stragglers, trace-search, and neighbours or one of its steps, such as"
                        + " neighbour-delete.",
                "Only when named, with a default client: everyday, or one of its workloads, such as receive-one."
            })
    List<String> workloadNames = new ArrayList<>();

    @Option(names = "--rounds", paramLabel = "N", description = "Runs of each workload. Default: ${DEFAULT-VALUE}.")
    int rounds = 3;

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "For each process. Default: ${DEFAULT-VALUE}.")
    int warmUpSeconds = 60;

    @Option(
            names = "--seconds",
            paramLabel = "SECONDS",
            description = "Sending time of a run. Default: ${DEFAULT-VALUE}.")
    int measuredSeconds = 8;

    @Option(
            names = "--body-bytes",
            split = ",",
            paramLabel = "BYTES",
            description = "Runs the everyday workloads with bodies of each of these sizes. Default: 1024.")
    List<Integer> bodySizes = new ArrayList<>();

    @Option(
            names = "--backlog",
            paramLabel = "MESSAGES",
            description = "Size of the backlog. Default: ${DEFAULT-VALUE}.")
    long backlogMessages = 1_000_000;

    @Option(names = "--scale", paramLabel = "FACTOR", description = "Size of the steps of neighbours. Default: 1.")
    double scale = 1;

    @Option(names = "--waybill-opts", paramLabel = "OPTIONS", description = "More JVM options for Waybill.")
    String waybillJavaOptions = "";

    @Option(names = "--client-opts", paramLabel = "K=V&K=V", description = "More options for the client's URL.")
    String extraClientOptions = "";

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where brokers keep their data. Default: bench/target/data.")
    Path dataFolder = checkout.resolve("bench/target/data");

    @Option(
            names = "--publish",
            arity = "0..*",
            paramLabel = "REPORT",
            description =
                    "Measures nothing. Copies these reports' medians into docs/reference/performance.md, and draws its"
                            + " chart again.")
    @Nullable
    List<Path> reportsToPublish;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean helpWanted;

    public static void main(String[] arguments) {
        // A paused broker would otherwise outlive Ctrl-C.
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (reportsToPublish != null) {
            publish(reportsToPublish);
            return 0;
        }
        List<BenchWorkload> workloads = chosenWorkloads();
        List<BrokerProduct> brokers = chosenBrokers(workloads);
        RunParameters method = chosenMethod();
        List<String> settings = new ArrayList<>(List.of(MachineDescription.describe(realDisk())));

        String now = LocalDateTime.now(ZoneOffset.UTC).format(DateTimeFormatter.ofPattern("yyyy-MM-dd-HHmmss"));
        Path resultsFolder =
                Files.createDirectories(checkout.resolve("bench/results").resolve(now));
        Workspace workspace = new Workspace(resultsFolder, dataFolder.toAbsolutePath());
        Results results = new Results();
        boolean sound;
        try (BenchmarkRunner runner = new BenchmarkRunner(brokers, workloads, method, workspace, results)) {
            sound = runner.play();
        }

        settings.addAll(describe(method));
        settings.addAll(workspace.brokerSettings());
        workloads.forEach(workload -> settings.add(workload.name() + ": " + workload.description()));
        String report = new MarkdownReport(
                        results, brokers.stream().map(BrokerProduct::name).toList(), WaybillProduct.NAME)
                .markdown(settings);
        write(report.lines().toList(), resultsFolder, "report");
        System.out.writeBytes(report.getBytes(StandardCharsets.UTF_8));
        System.err.println((sound ? "" : "FAILED: Waybill had a fault. ") + "Report and logs are in " + resultsFolder);
        return sound ? 0 : 1;
    }

    private void publish(List<Path> reportFiles) throws IOException {
        List<List<String>> reports = new ArrayList<>();
        for (Path file : reportFiles) {
            if (!Files.isRegularFile(file)) {
                throw badUsage("There is no report " + file);
            }
            reports.add(Files.readAllLines(file));
        }
        ManualPage page = new ManualPage(Files.readAllLines(checkout.resolve("docs/reference/performance.md")));
        ManualPage updated = page.updatedFrom(reports);
        write(updated.lines(), checkout.resolve("docs/reference"), "performance");
        updated.rowsUnchangedFrom(page).forEach(row -> System.err.println("Unchanged: " + row));
        ManualPage.faultsIn(reports).forEach(fault -> System.err.println("Not shown on the page: " + fault));
    }

    /** Writes the text and, if it compares brokers, its chart beside it. */
    private static void write(List<String> markdown, Path folder, String name) throws IOException {
        Files.write(folder.resolve(name + ".md"), markdown);
        Optional<String> chart = Chart.of(markdown, WaybillProduct.NAME);
        if (chart.isPresent()) {
            Files.writeString(folder.resolve(name + ".svg"), chart.get());
        }
    }

    private List<BenchWorkload> chosenWorkloads() {
        List<BenchWorkload> everyday = new EverydayWorkloads(EverydayWorkloads.USUAL_BODY_BYTES).all();
        List<BenchWorkload> all = Stream.of(BenchWorkloads.USUAL, everyday, BenchWorkloads.GROWTH)
                .flatMap(List::stream)
                .toList();
        List<String> names = workloadNames.stream()
                .flatMap(name -> switch (name) {
                    case "neighbours" -> BenchWorkloads.NEIGHBOURS.stream().map(BenchWorkload::name);
                    case "everyday" -> everyday.stream().map(BenchWorkload::name);
                    default -> Stream.of(name);
                })
                .toList();
        List<BenchWorkload> chosen =
                names.isEmpty() ? BenchWorkloads.USUAL : pick("workload", names, all, BenchWorkload::name);
        return bodySizes.isEmpty() ? chosen : inEachSize(chosen, everyday);
    }

    private List<BenchWorkload> inEachSize(List<BenchWorkload> chosen, List<BenchWorkload> everyday) {
        if (bodySizes.stream().anyMatch(bytes -> bytes < TrafficShape.MIN_BODY_BYTES || bytes > MAX_BODY_BYTES)) {
            throw badUsage("--body-bytes must be from " + TrafficShape.MIN_BODY_BYTES + " to " + MAX_BODY_BYTES);
        }
        if (!everyday.containsAll(chosen)) {
            throw badUsage("--body-bytes applies only to the everyday workloads; name no others with --workloads");
        }
        return chosen.stream()
                .flatMap(workload -> bodySizes.stream()
                        .map(bytes -> new EverydayWorkloads(bytes).all().get(everyday.indexOf(workload))))
                .distinct()
                .toList();
    }

    private List<BrokerProduct> chosenBrokers(List<BenchWorkload> workloads) {
        BrokerProduct waybill = new WaybillProduct(checkout, waybillJavaOptions);
        List<BrokerProduct> all = new ArrayList<>(List.of(
                waybill, new ClassicProduct(), new ArtemisProduct(checkout.resolve("bench/target/run/artemis"))));
        if (rabbitMqPrograms != null) {
            all.add(new RabbitMqProduct(rabbitMqPrograms));
        }
        if (baseline != null) {
            if (!Files.isExecutable(baseline.resolve("waybill"))) {
                throw badUsage(baseline + " is not a checkout of Waybill");
            }
            all.add(WaybillProduct.baseline(baseline));
        }
        if (mosquitto != null) {
            all.add(new MosquittoProduct(mosquitto));
        }
        List<BrokerProduct> chosen =
                brokerNames.isEmpty() ? all : pick("broker", brokerNames, all, BrokerProduct::name);
        for (BenchWorkload workload : workloads) {
            if (!workloadNames.isEmpty()
                    && chosen.stream().noneMatch(broker -> BenchWorkloads.runsOn(workload, broker))) {
                throw badUsage("The workload " + workload.name() + " runs on none of the brokers in --brokers");
            }
        }
        return chosen.stream()
                .filter(broker -> workloads.stream().anyMatch(workload -> BenchWorkloads.runsOn(workload, broker)))
                .toList();
    }

    private RunParameters chosenMethod() {
        if (rounds < 1 || measuredSeconds < 1 || warmUpSeconds < 0 || backlogMessages < MIN_BACKLOG) {
            throw badUsage("The least values are --rounds 1, --seconds 1, --warmup 0 and --backlog " + MIN_BACKLOG);
        }
        if (!(scale > 0 && scale <= MAX_SCALE)) {
            throw badUsage("--scale must be above 0 and at most " + MAX_SCALE);
        }
        return new RunParameters(
                rounds,
                Duration.ofSeconds(warmUpSeconds),
                Duration.ofSeconds(measuredSeconds),
                backlogMessages,
                scale,
                LoadClient.DEFAULT_OPTIONS + (extraClientOptions.isEmpty() ? "" : "&" + extraClientOptions));
    }

    private FileStore realDisk() throws IOException {
        FileStore disk = Files.getFileStore(Files.createDirectories(dataFolder));
        if (disk.type().equals("tmpfs")) {
            throw badUsage(dataFolder + " is in memory, where a sync costs nothing; give --data a folder on a disk");
        }
        return disk;
    }

    private static List<String> describe(RunParameters method) {
        return List.of(
                String.format(
                        Locale.ROOT,
                        "Method: warm-up %d s; rounds %d; a run sends for %d s after a ramp of %d s, at most %,d"
                                + " messages ahead of the consumers, and is timed until the last is consumed;"
                                + " backlog %,d messages; scale %s",
                        method.warmUp().toSeconds(),
                        method.rounds(),
                        method.measured().toSeconds(),
                        RunParameters.RAMP.toSeconds(),
                        TrafficShape.MAX_LEAD,
                        method.backlogMessages(),
                        method.scale()),
                "Unless stated below: persistent messages of 1 KiB in 1,000 groups, one queue, 4 auto-ack consumers",
                "Client: activemq-client " + ActiveMQConnectionMetaData.PROVIDER_VERSION
                        + " in its own process, on loopback, and unless stated below with `" + method.clientOptions()
                        + "`");
    }

    private <T> List<T> pick(String kind, List<String> names, List<T> all, Function<T, String> nameOf) {
        List<String> known = all.stream()
                .map(nameOf)
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList();
        List<T> picked = new ArrayList<>();
        for (String name : names) {
            if (!known.contains(name)) {
                throw badUsage("There is no " + kind + " '" + name + "'; choose from " + String.join(", ", known));
            }
            picked.add(all.get(known.indexOf(name)));
        }
        return picked.stream().distinct().toList();
    }

    private ParameterException badUsage(String message) {
        return new ParameterException(new CommandLine(new Bench()), message);
    }
}
