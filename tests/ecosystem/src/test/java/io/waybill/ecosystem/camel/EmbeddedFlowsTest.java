package io.waybill.ecosystem.camel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.waybill.MediatedMessage;
import io.waybill.Mediation;
import io.waybill.Waybill;
import jakarta.jms.JMSContext;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A host that has Spring, a Camel of its own and waybill-flows on one class path. */
class EmbeddedFlowsTest {

    public static final class Shout implements Mediation {

        @Override
        public String name() {
            return "shout";
        }

        @Override
        public void mediate(MediatedMessage message) {
            message.setText(message.text().toUpperCase(Locale.ROOT));
        }
    }

    @Test
    void aFlowAndTheHostsMediationRunInMemory(@TempDir Path flows) throws Exception {
        Files.writeString(flows.resolve("publish.yaml"), """
                - route:
                    id: publish
                    from:
                      uri: platform-http:/publish
                      steps:
                        - to: waybill:queue:inbox
                """);
        String yaml = "flows: ['" + flows + "']\ndestinations: [{queue: inbox, mediation: shout}]";
        try (Waybill broker = Waybill.builder().yaml(yaml).start();
                JMSContext jms = new ActiveMQConnectionFactory(broker.jmsUrl()).createContext()) {
            var post = (HttpURLConnection)
                    URI.create(broker.httpUrl() + "/publish").toURL().openConnection();
            post.setDoOutput(true);
            post.setRequestProperty("Content-Type", "text/plain");
            post.getOutputStream().write("volvo".getBytes(StandardCharsets.UTF_8));

            assertThat(post.getResponseCode()).isBetween(200, 202);
            assertThat(jms.createConsumer(jms.createQueue("inbox"))
                            .receive(30_000)
                            .getBody(String.class))
                    .isEqualTo("VOLVO");
        }
    }

    @Test
    void aMistakeInAFlowIsAMistakeInTheConfiguration(@TempDir Path flows) throws Exception {
        Files.writeString(flows.resolve("wrong.yaml"), "- rout: {}");

        assertThatIllegalArgumentException()
                .isThrownBy(Waybill.builder().yaml("flows: ['" + flows + "']")::start)
                .withMessageContaining("wrong.yaml");
    }
}
