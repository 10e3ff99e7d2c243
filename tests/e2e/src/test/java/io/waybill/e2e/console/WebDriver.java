package io.waybill.e2e.console;

import static io.waybill.support.waiting.Timeouts.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.security.auth.module.UnixSystem;
import io.waybill.support.process.ChildProcess;
import io.waybill.support.process.Prerequisites;
import io.waybill.support.process.Program;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A headless Chromium behind the chromedriver on the PATH, spoken to in the W3C WebDriver protocol. */
final class WebDriver implements AutoCloseable {

    static final ObjectMapper JSON = new ObjectMapper();

    private static final Pattern LISTENING = Pattern.compile("started successfully on port (\\d+)\\.");
    private static final Duration COMMAND_LIMIT = Duration.ofMinutes(2);

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ChildProcess driver;
    private String base;

    /** The driver refused a command, for instance because a refresh has just removed the element. */
    static final class Refused extends IOException {
        Refused(String message) {
            super(message);
        }
    }

    private WebDriver(ChildProcess driver) {
        this.driver = driver;
    }

    /** Skips the calling tests if there is no chromedriver, unless CI is true: then they fail. */
    static WebDriver start() throws Exception {
        WebDriver started = new WebDriver(
                Program.of(Prerequisites.onPath("chromedriver"), "--port=0").start());
        started.openSession();
        return started;
    }

    JsonNode post(String command, Map<String, ?> body) throws IOException, InterruptedException {
        return send(request(command).POST(BodyPublishers.ofString(JSON.writeValueAsString(body))));
    }

    @Override
    public void close() throws IOException, InterruptedException {
        try {
            send(request("").DELETE());
        } finally {
            driver.close();
        }
    }

    private void openSession() throws IOException, InterruptedException {
        Matcher listening =
                await("chromedriver to listen").until(() -> LISTENING.matcher(driver.printed()), Matcher::find);
        base = "http://127.0.0.1:" + listening.group(1) + "/session";
        Map<String, ?> wanted = Map.of(
                "goog:chromeOptions", Map.of("args", chromiumFlags()),
                "goog:loggingPrefs", Map.of("browser", "WARNING", "performance", "ALL"));
        JsonNode session = post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)));
        base += "/" + session.get("sessionId").asText();
    }

    private static List<String> chromiumFlags() {
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--window-size=1280,1000",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"));
        if (new UnixSystem().getUid() == 0) {
            flags.add("--no-sandbox"); // Chromium does not start as root with its sandbox.
        }
        return flags;
    }

    private HttpRequest.Builder request(String command) {
        return HttpRequest.newBuilder(URI.create(base + command)).timeout(COMMAND_LIMIT);
    }

    private JsonNode send(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = http.send(request.build(), BodyHandlers.ofString());
        JsonNode value = JSON.readTree(response.body()).get("value");
        if (response.statusCode() != 200) {
            throw new Refused(value.path("message").asText());
        }
        return value;
    }
}
