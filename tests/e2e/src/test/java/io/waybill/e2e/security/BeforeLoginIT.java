package io.waybill.e2e.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.client.JmsClient;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.Connection;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.transport.DefaultTransportListener;
import org.junit.jupiter.api.Test;

class BeforeLoginIT extends WithUsers {

    private static final String WEBSOCKET_UPGRADE = """
            GET / HTTP/1.1\r
            Host: localhost\r
            Upgrade: websocket\r
            Connection: Upgrade\r
            Sec-WebSocket-Version: 13\r
            Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r
            \r
            """;

    /** A final binary frame with a mask of zeros, which announces 16 MiB. */
    private static final String LARGE_WEBSOCKET_FRAME = "\u0082\u00ff\0\0\0\0\1\0\0\0\0\0\0\0";

    @Test
    void onlyConnectionsThatHaveLoggedInOutliveTheTimeout() throws Exception {
        JmsClient loggedIn = client().user("sam", "sam-secret").connect();
        Connection unused = closeAfterTest(
                new ActiveMQConnectionFactory("tcp://127.0.0.1:" + broker().openWirePort()).createConnection());
        ActiveMQConnection recovering = closeAfterTest((ActiveMQConnection)
                new ActiveMQConnectionFactory("failover:tcp://127.0.0.1:" + broker().openWirePort())
                        .createConnection("sam", "sam-secret"));
        AtomicBoolean interrupted = new AtomicBoolean();
        recovering.addTransportListener(new DefaultTransportListener() {
            @Override
            public void transportInterupted() {
                interrupted.set(true);
            }
        });
        Socket stomp = socket(broker().stompPort(), "CONNECT\n");
        Socket http = socket(broker().httpPort(), "GET /metrics HTTP/1.1\r\n");

        awaitClosed(stomp);
        awaitClosed(http);
        Timeouts.await("the JMS client to be dropped").until(((ActiveMQConnection) unused)::isTransportFailed);
        assertThat(broker().log()).containsPattern("OpenWire .* did not log in within 10000 ms");
        loggedIn.sender("sales.patient").send("still here");
        Timeouts.await("the failover client to be dropped").untilTrue(interrupted);
        Session session = recovering.createSession();
        session.createProducer(session.createQueue("sales.patient")).send(session.createTextMessage("back"));
        loggedIn.consume("sales.patient").expect("still here", "back");
    }

    @Test
    void aStrangerCannotMakeTheBrokerGatherALargeFrame() throws Exception {
        Socket stomp = socket(broker().stompPort(), "CONNECT\n");
        Socket webSocket = socket(broker().webSocketPort(), WEBSOCKET_UPGRADE);
        assertThat(webSocket.getInputStream().read()).isEqualTo('H');

        offer(stomp, ("h:" + "x".repeat(30_000) + "\n").repeat(20));
        offer(webSocket, LARGE_WEBSOCKET_FRAME + "x".repeat(600_000));

        for (Socket socket : new Socket[] {stomp, webSocket}) {
            awaitClosed(socket);
            assertThat(broker().log())
                    .contains(":" + socket.getLocalPort() + ": it sent more than 262144 bytes before it logged in");
        }
    }

    private Socket socket(int port, String firstWords) throws IOException {
        Socket socket = closeAfterTest(new Socket(InetAddress.getLoopbackAddress(), port));
        socket.setSoTimeout((int) Timeouts.LIMIT.multipliedBy(2).toMillis());
        offer(socket, firstWords);
        return socket;
    }

    private static void offer(Socket socket, String bytes) throws IOException {
        try {
            socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
        } catch (SocketException closedMeanwhile) {
            // The broker does not wait for the rest.
        }
    }

    private static void awaitClosed(Socket socket) throws IOException {
        try {
            socket.getInputStream().readAllBytes();
        } catch (SocketException reset) {
            // A close with input unread arrives as a reset.
        }
    }
}
