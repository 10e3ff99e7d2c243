package io.waybill.e2e.faults;

import static io.waybill.support.client.Messages.numbered;
import static io.waybill.support.client.Messages.padded;
import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.broker.Certificates;
import io.waybill.support.client.StompSocket;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.process.Prerequisites;
import io.waybill.support.process.Program;
import io.waybill.support.waiting.Background;
import io.waybill.support.waiting.Timeouts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import javax.net.ssl.HttpsURLConnection;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** More connections than the broker's process has file handles. */
@WaybillOnly("Classic runs out of file handles")
class ConnectionFloodIT extends EndToEnd {

    private static final int FILE_HANDLES = 512;

    /** Half the handles are kept back, and HTTP has an eighth of the rest. */
    private static final int MESSAGING_CONNECTIONS = 224;

    private static final int HTTP_CONNECTIONS = 32;
    private static final int JMX_CONNECTIONS = 32;

    /** Fewer, since each takes a thread. */
    private static final int JMX_FLOOD = 80;

    /** For the jars and the files of the store that are opened on first use. */
    private static final int LATER_HANDLES = 24;

    private static final int MEGABYTES_IN_A_SEGMENT = 16;

    private static BrokerFixture limited;
    private static Certificates authority;
    private static long idleHandles;

    @BeforeAll
    static void startWithFewFileHandles(@TempDir Path folder) throws Exception {
        Prerequisites.needLinux();
        authority = new Certificates(folder);
        limited = new BrokerFixture().under("sh", "-c", "ulimit -n " + FILE_HANDLES + " && exec \"$@\"", "sh");
        limited.config("""
                        listeners: ["tcp://127.0.0.1:0", "stomp://127.0.0.1:0", "ws://127.0.0.1:0", "ssl://127.0.0.1:0"]
                        http: https://127.0.0.1:0
                        jmx: {listen: "127.0.0.1:0"}
                        """ + authority.issue("CN=broker").yaml()).start();
        idleHandles = Footprint.fileHandles(limited);
    }

    @AfterAll
    static void stop() throws Exception {
        if (limited != null) {
            limited.close();
        }
    }

    /** That also shows that the test before has left no handle behind. */
    @BeforeEach
    void useTheLimitedBrokerOnceItIsIdle() {
        use(limited);
        await("the handles to be given back").until(() -> Footprint.fileHandles(limited) < idleHandles + LATER_HANDLES);
    }

    @Test
    @SuppressWarnings("BanJNDI") // The registry is that of the test's own broker.
    void silentConnectionsOnEveryPortKeepNoClientOutAndNoFileFromTheStore() throws Exception {
        TextSender established = sender(queue).send("before");

        flood("jmx", JMX_FLOOD);
        for (String scheme : List.of("tcp", "stomp", "ws", "ssl", "https")) {
            flood(scheme, FILE_HANDLES);
        }

        List<String> labels = numbered("m", MEGABYTES_IN_A_SEGMENT + 1);
        for (String label : labels) {
            established.send(padded(label, 1 << 20));
        }
        TextReceiver newcomer = consume(queue);
        newcomer.expect("before");
        newcomer.expect(labels);
        stomp().send(queue, "over STOMP");
        newcomer.expect("over STOMP");
        assertThat(readiness()).isEqualTo(200);
        String jmx = "service:jmx:rmi:///jndi/rmi://127.0.0.1:" + broker().port("jmx") + "/jmxrmi";
        try (JMXConnector monitor = JMXConnectorFactory.connect(new JMXServiceURL(jmx))) {
            assertThat(monitor.getMBeanServerConnection().getMBeanCount()).isPositive();
        }
        assertThat(Footprint.fileHandles(broker()))
                .isLessThan(idleHandles + LATER_HANDLES + MESSAGING_CONNECTIONS + HTTP_CONNECTIONS + JMX_CONNECTIONS);
    }

    @Test
    void clientsBeyondTheLimitAreTurnedAwayUntilOneLeavesAndHttpStillAnswers() throws Exception {
        List<StompSocket> admitted = new ArrayList<>();
        await("the house to be full")
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> {
                    while (admitted.size() < MESSAGING_CONNECTIONS) {
                        admitted.add(stomp());
                    }
                    return true;
                });

        assertThatThrownBy(this::stomp).isInstanceOf(IOException.class);

        assertThat(broker().log()).contains("at the 224 connections that the limit on open files (ulimit -n) allows");
        assertThat(readiness()).isEqualTo(200);
        admitted.get(0).send(queue, "m", "persistent:true").disconnect();
        await("room for one")
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> stomp().subscribe(queue).expect("m"));
    }

    @Test
    void withNoFileHandleLeftClientsGoOnAndNewOnesWait() throws Exception {
        TextSender sender = sender(queue);
        TextReceiver receiver = consume(queue);
        sender.send("before");
        receiver.expect("before");

        Background newcomer;
        limitFileHandles(3);
        try {
            newcomer = Background.run(() -> stomp().send(queue, "after"));
            await("an accept to fail").until(() -> broker().log().contains("Too many open files"));
            sender.send("meanwhile");
            receiver.expect("meanwhile");
        } finally {
            limitFileHandles(FILE_HANDLES);
        }

        newcomer.join();
        receiver.expect("after");
    }

    private void flood(String scheme, int connections) throws IOException {
        int port = broker().port(scheme);
        for (int i = 0; i < connections; i++) {
            closeAfterTest(new Socket(InetAddress.getLoopbackAddress(), port));
        }
    }

    private void limitFileHandles(int most) throws Exception {
        String prlimit = Prerequisites.onPath("prlimit");
        Program.of(prlimit, "--pid=" + broker().pid(), "--nofile=" + most + ":").output();
    }

    private StompSocket stomp() throws IOException {
        StompSocket socket = closeAfterTest(new StompSocket(broker().stompPort()));
        socket.connect("1.2");
        return socket;
    }

    private int readiness() throws Exception {
        URI ready = URI.create("https://127.0.0.1:" + broker().port("https") + "/readyz");
        HttpsURLConnection request = (HttpsURLConnection) ready.toURL().openConnection();
        request.setSSLSocketFactory(authority.anonymous().getSocketFactory());
        request.setReadTimeout((int) Timeouts.LIMIT.toMillis());
        try {
            return request.getResponseCode();
        } finally {
            request.disconnect();
        }
    }
}
