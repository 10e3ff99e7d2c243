package io.waybill.e2e.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.Certificates;
import io.waybill.support.waiting.Timeouts;
import jakarta.jms.Connection;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Session;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@WaybillOnly("It needs a waybill.yaml")
class CertificateLoginIT extends EndToEnd {

    private static final String LOGIN_CONFIG = """
            certificates {
                org.apache.activemq.jaas.TextFileCertificateLoginModule required
                    org.apache.activemq.jaas.textfiledn.user="subjects.properties"
                    org.apache.activemq.jaas.textfiledn.group="groups.properties";
            };
            """;

    private static final String CONFIG = """
            listeners:
              - tcp://127.0.0.1:0
              - ssl://127.0.0.1:0?needClientAuth=true
              - stomp+ssl://127.0.0.1:0?needClientAuth=true
            http: https://127.0.0.1:0?wantClientAuth=true
            security:
              jaas: {config: login.config, certificate-domain: certificates}
              rights: [{queue: orders, read: sales, write: sales, admin: sales}]
            """;

    @Test
    void aCertificateIsALoginOnEveryProtocol(@TempDir Path folder) throws Exception {
        Certificates authority = new Certificates(folder);
        Certificates.Identity shop = authority.issue("CN=shop-1");
        Certificates.Identity unknown = authority.issue("CN=intruder");
        ownBroker()
                .file("login.config", LOGIN_CONFIG)
                .file("subjects.properties", "shop=/CN=shop-[0-9]/")
                .file("groups.properties", "sales=shop")
                .config(CONFIG + authority.issue("CN=broker").yaml())
                .start();

        Session session = connect(shop).createSession(false, Session.AUTO_ACKNOWLEDGE);
        session.createProducer(session.createQueue("orders")).send(session.createTextMessage("signed"));
        assertThatThrownBy(() -> session.createConsumer(session.createQueue("vault")))
                .hasMessage("User shop is not authorized to read from: queue://vault");
        assertThat(browse(shop.context()).body()).contains("\"userId\":\"shop\"");
        assertThat(firstStompAnswer(shop)).isEqualTo("CONNE");

        assertThatThrownBy(() -> connect(unknown)).isInstanceOf(JMSSecurityException.class);
        assertThat(firstStompAnswer(unknown)).isEqualTo("ERROR");
        assertThat(browse(unknown.context()).statusCode()).isEqualTo(401);
        assertThat(browse(authority.anonymous()).statusCode()).isEqualTo(401);
        assertThatThrownBy(() -> client().user("shop", "").connect())
                .hasMessage("Unable to authenticate transport without SSL certificate.");
    }

    /** The name that it claims must not count. */
    private Connection connect(Certificates.Identity who) throws Exception {
        Connection connection =
                closeAfterTest(who.connectionFactory(broker().port("ssl")).createConnection("root", ""));
        connection.start();
        return connection;
    }

    private String firstStompAnswer(Certificates.Identity who) throws Exception {
        try (Socket socket = who.context().getSocketFactory().createSocket("127.0.0.1", broker().port("stomp+ssl"))) {
            socket.setSoTimeout((int) Timeouts.LIMIT.toMillis());
            socket.getOutputStream().write("CONNECT\n\n\0".getBytes(UTF_8));
            return new String(socket.getInputStream().readNBytes("ERROR".length()), UTF_8);
        }
    }

    private HttpResponse<String> browse(SSLContext who) throws Exception {
        URI messages = URI.create("https://127.0.0.1:" + broker().port("https") + "/api/v1/queues/orders/messages");
        return HttpClient.newBuilder()
                .sslContext(who)
                .build()
                .send(HttpRequest.newBuilder(messages).timeout(Timeouts.LIMIT).build(), BodyHandlers.ofString());
    }
}
