package io.waybill.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.process.ChildProcess;
import io.waybill.support.process.Program;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** waybill-VERSION.tar.gz, unpacked outside the checkout and used from a shell. */
class ArchiveIT {
    private static final String VERSION = System.getProperty("waybill.version");

    @TempDir
    static Path elsewhere;

    private static Path home;

    private final Map<String, String> environment = new HashMap<>();
    private final List<ChildProcess> started = new ArrayList<>();

    @TempDir
    Path folder;

    @BeforeAll
    static void install() throws Exception {
        home = Archive.unpackInto(Files.createDirectory(elsewhere.resolve("my programs")));
        Files.createSymbolicLink(elsewhere.resolve("waybill"), elsewhere.relativize(home.resolve("bin/waybill")));
        // To the launcher this is a read-only installation, even when the tests run as root.
        Files.createFile(home.resolve("cache"));
    }

    @AfterEach
    void endProcesses() {
        started.forEach(ChildProcess::close);
    }

    static Stream<String> javaHomes() {
        return Stream.of(System.getProperty("java.home"), System.getProperty("archive.otherJava", ""))
                .filter(javaHome -> !javaHome.isEmpty());
    }

    @ParameterizedTest
    @MethodSource("javaHomes")
    void aBrokerWithAFlowServesTheCommandsFromSharedClassesAndTheJvmSaysNothing(String javaHome) throws Exception {
        environment.put("JAVA_HOME", javaHome);
        Files.writeString(folder.resolve("extras.yaml"), "flows: [intake.yaml]");
        Files.writeString(folder.resolve("intake.yaml"), """
                - from:
                    uri: platform-http:/intake
                    steps:
                      - to: waybill:queue:orders
                """);

        assertThat(succeed("waybill --version")).isEqualTo("Waybill " + VERSION + "\n");
        ChildProcess broker = start("""
                JAVA_OPTS='-XX:TieredStopAtLevel=1 -Xlog:class+load:file=loaded' exec waybill serve \
                --config "$INSTALLED/conf/waybill.yaml" --config extras.yaml \
                --openwire-port 0 --stomp-port 0 --http-port 0""");
        assertThat(broker.awaitLine()).startsWith("Waybill ready");
        String url = broker.out().strip().replaceFirst(".* ", "");
        environment.put("WAYBILL_URL", url);

        assertThat(succeed("waybill send orders 'Volvo V70' --group Volvo")).startsWith("ID:");
        assertThat(post(url + "/intake", "Saab 9-5")).isEqualTo(202);
        assertThat(succeed("waybill where Volvo")).contains("waiting (no-consumer)");
        assertThat(succeed("waybill receive orders --max 2")).isEqualTo("Volvo V70\nSaab 9-5\n");

        broker.terminate();
        assertThat(broker.exitStatus()).isZero();
        assertThat(broker.out()).hasLineCount(1);
        assertThat(broker.err().lines()).isNotEmpty().allMatch(line -> line.matches("\\S+Z (INFO|WARN) .*"));
        // The JDK's own archive lacks this class. Under a path with a space, Java 17 shares none of Waybill's.
        assertThat(Files.readString(folder.resolve("loaded"))
                        .lines()
                        .filter(line -> line.contains(" sun.nio.ch.ServerSocketChannelImpl ")))
                .singleElement()
                .asString()
                .endsWith("shared objects file");
        assertThat(folder.resolve("cache/waybill")).isDirectoryContaining("glob:**.jsa");
    }

    @Test
    void theDockerfilesCommandDoesNotStartWithoutALogin() throws Exception {
        ChildProcess refused = start(commandOfTheDockerfile());

        assertThat(refused.awaitLine("")).isEmpty();
        assertThat(refused.out()).isEmpty();
        assertThat(refused.exitStatus()).isEqualTo(2);
        assertThat(refused.err()).hasLineCount(1).contains("WAYBILL_USER", "WAYBILL_PASSWORD", "serve --host");
    }

    @Test
    void theDockerfilesCommandLetsInOnlyTheUserOfItsEnvironment() throws Exception {
        environment.put("WAYBILL_USER", "o'hara");
        environment.put("WAYBILL_PASSWORD", "{a: b}, #c");
        ChildProcess broker = start(commandOfTheDockerfile());
        assertThat(broker.awaitLine()).startsWith("Waybill ready");
        String url = broker.out().strip().replaceFirst(".* ", "");
        environment.put("WAYBILL_URL", url);

        assertThat(post(url + "/api/v1/queues/orders/messages", "Saab 9-5")).isEqualTo(401);
        assertThat(succeed("waybill send orders 'Volvo V70'")).startsWith("ID:");
        assertThat(succeed("waybill store backup copy")).startsWith("Copied 1 message");
    }

    @Test
    void theServiceListensOnLoopbackAndKeepsItsFolderToItself() throws IOException {
        assertThat(Files.readAllLines(home.resolve("conf/waybill.yaml")))
                .filteredOn(line -> line.matches("(listeners|http):.*"))
                .hasSize(2)
                .allMatch(line -> !line.replaceAll("127\\.0\\.0\\.1:\\d+", "").matches(".*\\d.*"));
        assertThat(home.resolve("systemd/waybill.service"))
                .content()
                .contains("StateDirectoryMode=0700")
                .doesNotContain("--host");
    }

    @Test
    void itRunsWithNowhereToKeepSharedClasses() throws Exception {
        assertThat(succeed("unset HOME XDG_CACHE_HOME; waybill --version")).isEqualTo("Waybill " + VERSION + "\n");
    }

    @Test
    void theJarRunsWithoutTheLauncher() throws Exception {
        environment.put("JAVA", System.getProperty("java.home") + "/bin/java");

        assertThat(succeed("\"$JAVA\" -jar \"$INSTALLED/waybill.jar\" --version"))
                .isEqualTo("Waybill " + VERSION + "\n");
    }

    @Test
    void aProgramEmbedsABrokerFromTheFolderOfLibraries() throws Exception {
        Files.writeString(folder.resolve("Shop.java"), """
                public class Shop {
                    public static void main(String[] args) throws Exception {
                        try (var broker = io.waybill.Waybill.builder().name("shop").start();
                                var jms = new org.apache.activemq.ActiveMQConnectionFactory("vm://shop?create=false")
                                        .createContext()) {
                            jms.createProducer().setProperty("JMSXGroupID", "Volvo").send(jms.createQueue("orders"), "V70");
                            System.out.println("It waits: " + broker.where("Volvo").get(0).reason());
                        }
                    }
                }
                """);

        assertThat(succeed("\"$JAVA_HOME/bin/java\" -XX:TieredStopAtLevel=1 -cp \"$INSTALLED/lib/*\" Shop.java"))
                .contains("It waits: no-consumer");
    }

    @Test
    void aLauncherThatWasCopiedOutSaysWhatItMisses() throws Exception {
        ChildProcess copy = start("cp \"$INSTALLED/bin/waybill\" . && ./waybill --version");

        assertThat(copy.exitStatus()).isEqualTo(1);
        assertThat(copy.err()).hasLineCount(1).contains("waybill.jar", "link to bin/waybill");
    }

    @Test
    void everyLibraryHasItsLicenceStated() throws IOException {
        List<String> prefixes = Pattern.compile("`([\\w.-]+)\\*`")
                .matcher(Files.readString(home.resolve("licenses/README.md")))
                .results()
                .map(match -> match.group(1))
                .toList();

        try (Stream<Path> files = Files.walk(home.resolve("lib"))) {
            assertThat(files.map(file -> file.getFileName().toString())
                            .filter(name -> name.endsWith(".jar") && !name.startsWith("waybill-")))
                    .as("jars that have a row in licenses/README.md")
                    .isNotEmpty()
                    .allMatch(name -> prefixes.stream().anyMatch(name::startsWith));
        }
    }

    /** On loopback and free ports, as every test is. */
    private static String commandOfTheDockerfile() throws IOException {
        String words = Files.readString(home.resolve("Dockerfile")).replaceFirst("(?s).*\nCMD \\[(.*?)].*", "$1");
        return "exec waybill " + words.replace(",", "").replace("0.0.0.0", "127.0.0.1")
                + " --openwire-port 0 --stomp-port 0 --http-port 0";
    }

    private ChildProcess start(String script) throws IOException {
        ChildProcess process = Program.of("sh", "-c", script)
                .in(folder)
                .emptyEnvironment()
                .env("PATH", elsewhere + ":" + System.getenv("PATH"))
                .env("INSTALLED", home.toString())
                .env("XDG_CACHE_HOME", folder.resolve("cache").toString())
                .env("JAVA_HOME", System.getProperty("java.home"))
                .env(environment)
                .start();
        started.add(process);
        return process;
    }

    private String succeed(String script) throws IOException {
        ChildProcess command = start(script).exitsWith(0);
        assertThat(command.err()).isEmpty();
        return command.out();
    }

    private static int post(String url, String body) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .header("Content-Type", "text/plain")
                .POST(BodyPublishers.ofString(body))
                .build();
        return HttpClient.newHttpClient()
                .send(request, BodyHandlers.discarding())
                .statusCode();
    }
}
