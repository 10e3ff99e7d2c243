package io.waybill.distribution;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.network.ReservedPort;
import io.waybill.support.process.ChildProcess;
import io.waybill.support.process.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.node.FencedCodeBlock;

/**
 * Does what a page tells its reader to do, with free ports in place of the page's.
 *
 * <p>A listing that starts with {@code # FILE} is saved under that name. Each line of any other {@code sh} listing is
 * a command that must succeed. In a {@code console} listing, a command must also print what follows it, in which
 * {@code ...} stands for any text.
 */
final class TutorialRun implements AutoCloseable {
    private static final Pattern FILE_NAME = Pattern.compile("# ([\\w/-]+\\.\\w+)\n");
    private static final Pattern PORT = Pattern.compile("\\b(61616|61613|8161|8090|5432)\\b");
    private static final String SERVE = "waybill serve";

    /** These change nothing, and a reader would repeat them until the broker has caught up. */
    private static final Pattern ONLY_LOOKS = Pattern.compile("(waybill flows|ls|grep)\\b.*");

    private final Path installation;
    private final Path folder;
    private final Map<String, ReservedPort> ports = new HashMap<>();
    private final List<ChildProcess> started = new ArrayList<>();
    private final List<String> typed = new ArrayList<>();
    private ChildProcess broker;

    TutorialRun(Path installation, Path folder) {
        this.installation = installation;
        this.folder = folder;
    }

    /** Returns the commands that it ran. */
    List<String> follow(String page) throws IOException {
        for (FencedCodeBlock listing :
                MarkdownPage.read(installation.resolve(page)).listings()) {
            String text = localized(listing.getLiteral());
            Matcher file = FILE_NAME.matcher(text);
            if (file.lookingAt()) {
                // At once, as an editor does, since the broker may be watching.
                Path draft = Files.writeString(folder.resolve("draft"), text);
                Files.move(draft, folder.resolve(file.group(1)), StandardCopyOption.ATOMIC_MOVE);
            } else if (listing.getInfo().equals("sh")) {
                for (String command : text.lines().toList()) {
                    type(command, "...");
                }
            } else if (listing.getInfo().equals("console")) {
                for (String exchange : text.split("(?m)^(?=\\$ )", -1)) {
                    int lineEnd = exchange.indexOf('\n');
                    type(exchange.substring("$ ".length(), lineEnd), exchange.substring(lineEnd));
                }
            }
        }
        return typed;
    }

    private void type(String command, String shown) throws IOException {
        typed.add(command);
        if (command.contains(SERVE)) {
            restartBroker(command);
            assertShown(command, broker.awaitLine(), shown);
        } else if (command.endsWith(" &")) {
            start("exec " + command.substring(0, command.length() - 1));
        } else if (ONLY_LOOKS.matcher(command).matches()) {
            await(command)
                    .pollInterval(Duration.ofMillis(200))
                    .untilAsserted(() -> assertShown(command, run(command), shown));
        } else {
            assertShown(command, run(command), shown);
        }
    }

    private void restartBroker(String command) throws IOException {
        if (broker != null) {
            broker.terminate();
            broker.exitsWith(0);
        }
        String flags = localized(" --openwire-port 61616 --stomp-port 61613 --http-port 8161");
        broker = start("exec " + command.replace(SERVE, SERVE + flags));
    }

    private String run(String command) throws IOException {
        return start(command).exitsWith(0).out();
    }

    private ChildProcess start(String command) throws IOException {
        String javaHome = System.getProperty("java.home");
        ChildProcess process = Program.of("bash", "-c", command)
                .in(folder)
                .emptyEnvironment()
                .env("PATH", installation.resolve("bin") + ":" + javaHome + "/bin:" + System.getenv("PATH"))
                .env("JAVA_HOME", javaHome)
                // A tutorial is over before the optimising compiler could repay its cost.
                .env("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
                .env("WAYBILL_URL", localized("http://127.0.0.1:8161"))
                .start();
        started.add(process);
        return process;
    }

    private String localized(String text) throws IOException {
        Matcher port = PORT.matcher(text);
        StringBuilder result = new StringBuilder();
        while (port.find()) {
            if (!ports.containsKey(port.group())) {
                ports.put(port.group(), new ReservedPort());
            }
            port.appendReplacement(
                    result, String.valueOf(ports.get(port.group()).number()));
        }
        return port.appendTail(result).toString().replace("/opt/waybill", installation.toString());
    }

    private static void assertShown(String command, String printed, String shown) {
        String pattern = Stream.of(comparable(shown).split(" ?\\.\\.\\. ?", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*"));
        assertThat(comparable(printed).matches(pattern))
                .withFailMessage("$ %s%nprinted:%n%s%nbut the page shows:%s", command, printed, shown)
                .isTrue();
    }

    /** Times differ from run to run, and so do the widths of columns. */
    private static String comparable(String output) {
        return output.replaceAll("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z", "TIME")
                .replaceAll("\\s+", " ")
                .strip();
    }

    @Override
    public void close() throws IOException {
        started.forEach(ChildProcess::close);
        for (ReservedPort port : ports.values()) {
            port.close();
        }
    }
}
