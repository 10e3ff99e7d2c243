package io.waybill.e2e.tls;

import static io.waybill.support.waiting.Timeouts.await;
import static java.net.InetAddress.getLoopbackAddress;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.broker.Certificates;
import io.waybill.support.process.Program;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WaybillOnly("it is configured in waybill.yaml")
class TlsIT extends EndToEnd {

    private static final String SUITE = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256";
    private static final int PATIENCE_MS = (int) Timeouts.LIMIT.toMillis();

    private static BrokerFixture secured;
    private static Certificates authority;
    private static Certificates.Identity alice;
    private static Certificates.Identity stranger;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        authority = new Certificates(folder);
        alice = authority.issue("CN=alice");
        stranger = new Certificates(folder).issue("CN=stranger");
        secured = new BrokerFixture()
                .config("""
                        listeners:
                          - tcp://127.0.0.1:0
                          - nio+ssl://127.0.0.1:0?needClientAuth=true
                          - stomp://127.0.0.1:0
                          - stomp+nio+ssl://127.0.0.1:0?transport.enabledProtocols=TLSv1,TLSv1.2&transport.enabledCipherSuites=%s
                          - wss://127.0.0.1:0?wantClientAuth=true
                        http: https://127.0.0.1:0?needClientAuth=true
                        """.formatted(SUITE) + authority.issue("CN=broker").yaml())
                .start();
    }

    @AfterAll
    static void stop() throws Exception {
        secured.close();
    }

    @BeforeEach
    void useIt() {
        use(secured);
    }

    @Test
    void aJmsClientWithACertificateSendsAndReceivesAMessageOfManyRecords() throws Exception {
        String text = "0123456789".repeat(300_000);
        try (Connection connection =
                alice.connectionFactory(secured.port("ssl")).createConnection()) {
            connection.start();
            Session session = connection.createSession();
            session.createProducer(session.createQueue(queue)).send(session.createTextMessage(text));

            var received = session.createConsumer(session.createQueue(queue)).receive(PATIENCE_MS);

            assertThat(((TextMessage) received).getText()).isEqualTo(text);
        }
    }

    @Test
    void aClientWithoutACertificateIsRefusedWhereOneIsNeeded() throws Exception {
        try (SSLSocket socket = connect(authority.anonymous(), "ssl")) {
            assertThat(saysAnything(socket)).isFalse();
            awaitOneLineAbout(socket, "it showed no certificate, and one is needed");
        }
    }

    @Test
    void aCertificateFromAnotherAuthorityIsRefusedEvenWhereNoneIsNeeded() throws Exception {
        try (SSLSocket socket = connect(stranger.contextTrusting(authority), "wss")) {
            assertThat(saysAnything(socket)).isFalse();
            awaitOneLineAbout(socket, "its certificate is not from a trusted authority");
        }
    }

    @Test
    void aPlainClientGetsOneLineInTheLogThatQuotesNothingOfIt() throws Exception {
        try (Socket plain = new Socket(getLoopbackAddress(), secured.port("stomp+ssl"))) {
            plain.getOutputStream().write("CONNECT\nlogin:a\npasscode:hunter2\n\n\0".getBytes(UTF_8));
            awaitOneLineAbout(plain, "it does not speak TLS");
        }
        try (Socket plain = new Socket(getLoopbackAddress(), secured.port("https"))) {
            plain.getOutputStream().write("GET /hunter2 HTTP/1.1\r\n\r\n".getBytes(UTF_8));
            await("the line in the log")
                    .until(secured::log, log -> log.contains("to the HTTPS port: it does not speak TLS"));
        }
        var jms = new ActiveMQConnectionFactory("tcp://127.0.0.1:" + secured.port("ssl"));
        assertThatThrownBy(() -> {
                    try (Connection connection = jms.createConnection()) {
                        connection.start();
                    }
                })
                .isInstanceOf(JMSException.class);
        String refusal = "to port " + secured.port("ssl") + ": it does not speak TLS";
        await("the line in the log").until(secured::log, log -> log.contains(refusal));
        assertThat(secured.log()).doesNotContain("hunter2", "68756e74657232", "Exception", "ERROR");
    }

    @Test
    void stompUsesOnlyTheListedProtocolAndSuiteAndEndsCleanly() throws Exception {
        try (SSLSocket socket = connect(authority.anonymous(), "stomp+ssl")) {
            String frames =
                    "CONNECT\naccept-version:1.2\nheart-beat:0,5000\n\n\0SEND\ndestination:/queue/%s\n\nhi\0DISCONNECT\nreceipt:bye\n\n\0";
            socket.getOutputStream().write(frames.formatted(queue).getBytes(UTF_8));

            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains("receipt-id:bye");
            assertThat(socket.getSession().getProtocol()).isEqualTo("TLSv1.2");
            assertThat(socket.getSession().getCipherSuite()).isEqualTo(SUITE);
        }
        consume(queue).expect("hi");
        assertThat(secured.log()).contains("leaves out protocols that this JVM does not know or allow: TLSv1\n");
        try (SSLSocket socket = connect(authority.anonymous(), "stomp+ssl")) {
            socket.setEnabledProtocols(new String[] {"TLSv1.3"});
            assertThat(saysAnything(socket)).isFalse();
            awaitOneLineAbout(socket, "the TLS handshake failed");
        }
    }

    @Test
    void aWebSocketNeedsNoCertificateWhereOneIsOnlyWanted() throws Exception {
        CompletableFuture<String> answer = new CompletableFuture<>();
        WebSocket socket = HttpClient.newBuilder()
                .sslContext(authority.anonymous())
                .build()
                .newWebSocketBuilder()
                .buildAsync(URI.create("wss://localhost:" + secured.port("wss")), new WebSocket.Listener() {
                    @Override
                    public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
                        answer.complete(text.toString());
                        return null;
                    }
                })
                .join();
        socket.sendText("CONNECT\naccept-version:1.2\n\n\0", true).join();

        assertThat(answer.get(PATIENCE_MS, TimeUnit.MILLISECONDS)).startsWith("CONNECTED");
        socket.abort();
    }

    @Test
    void theConsoleAndItsApiAnswerOverHttpsOnlyWithACertificate() throws Exception {
        HttpRequest overview = HttpRequest.newBuilder(URI.create(httpsUrl() + "/api/v1/overview"))
                .header("Origin", httpsUrl())
                .build();
        HttpClient known = HttpClient.newBuilder().sslContext(alice.context()).build();
        HttpClient unknown =
                HttpClient.newBuilder().sslContext(authority.anonymous()).build();

        assertThat(known.send(overview, HttpResponse.BodyHandlers.ofString()).statusCode())
                .isEqualTo(200);
        assertThatThrownBy(() -> unknown.send(overview, HttpResponse.BodyHandlers.ofString()))
                .isInstanceOf(IOException.class);
    }

    @Test
    void theCommandLineReachesABrokerWithAPrivateAuthority() throws Exception {
        assertThat(waybill(1, "queues")).contains("its certificate is not from a trusted authority", "--ca");

        waybill(
                0,
                "send",
                queue,
                "over TLS",
                "--ca=" + authority.caPem(),
                "--cert=" + alice.certificate(),
                "--key=" + alice.key());

        consume(queue).expect("over TLS");
    }

    private static String waybill(int status, String... words) throws Exception {
        return Program.waybill(words)
                .env("WAYBILL_URL", httpsUrl())
                .run()
                .exitsWith(status)
                .printed();
    }

    private static String httpsUrl() throws IOException {
        return "https://localhost:" + secured.port("https");
    }

    private static SSLSocket connect(SSLContext context, String scheme) throws IOException {
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket("localhost", secured.port(scheme));
        socket.setSoTimeout(PATIENCE_MS);
        return socket;
    }

    /** In TLS 1.3 a client learns that it was refused only when it reads. */
    private static boolean saysAnything(SSLSocket socket) {
        try {
            return socket.getInputStream().read() >= 0;
        } catch (IOException refused) {
            return false;
        }
    }

    private static void awaitOneLineAbout(Socket socket, String words) throws IOException {
        String from = "from 127.0.0.1:" + socket.getLocalPort() + " ";
        await("the line in the log").until(secured::log, log -> log.contains(from));
        assertThat(secured.log().lines().filter(line -> line.contains(from)))
                .singleElement()
                .asString()
                .contains(words);
    }
}
