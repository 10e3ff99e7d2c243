package io.waybill.e2e.http;

import static io.waybill.support.broker.BrokerApi.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.Messages;
import jakarta.jms.BytesMessage;
import jakarta.jms.MapMessage;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@WaybillOnly("Classic has no such API")
class BrowseIT extends OverHttp {

    @Test
    void pagesShowEveryMessageOnceAndTakeNone() throws Exception {
        List<String> sent = Messages.numbered("m", 7);
        sender(queue).send(sent);

        List<String> shown = new ArrayList<>();
        JsonNode page = json("{\"next\": 0}");
        while (page.has("next")) {
            page = api().get(queuePath + "/messages?limit=3&from=" + page.get("next"));
            assertThat(page.get("messages")).hasSizeBetween(1, 3);
            shown.addAll(page.findValuesAsText("text"));
        }

        assertThat(shown).isEqualTo(sent);
        assertThat(page.at("/messages/0/reason").asText()).isEqualTo("no-consumer");
        consume(queue).expect(sent);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyKindOfBodyIsShownAsWhatItIs(boolean compressed) throws Exception {
        JmsClient client = client().options("jms.useCompression=" + compressed).connect();
        TextMessage text = client.session().createTextMessage("<b>å\0🚗");
        text.setObjectProperty("doors", (short) 5);
        BytesMessage bytes = client.session().createBytesMessage();
        bytes.writeBytes(new byte[] {-1, -2, -3});
        MapMessage map = client.session().createMapMessage();
        map.setChar("grade", 'A');
        client.sender(queue)
                .send(text)
                .send(bytes)
                .send(map)
                .send(client.session().createObjectMessage("an object"))
                .send(client.session().createMessage());

        JsonNode messages = api().get(queuePath + "/messages").get("messages");

        assertThat(messages.findValuesAsText("type")).containsExactly("text", "bytes", "map", "object", "none");
        assertThat(messages.at("/0/body/text").asText()).isEqualTo("<b>å\0🚗");
        assertThat(messages.at("/0/properties")).isEqualTo(json("{\"doors\": 5}"));
        assertThat(messages.at("/1/body/base64").asText()).isEqualTo("//79");
        assertThat(messages.at("/2/body/text").asText()).isEqualTo("{\"grade\":\"A\"}");
        assertThat(messages.at("/3/body/base64").asText())
                .as("Java's stream header")
                .startsWith("rO0AB");
        assertThat(messages.findValuesAsText("truncated")).containsOnly("false");
    }

    @Test
    void aBodyThatDoesNotInflateIsShownAsItWasSent() throws Exception {
        ActiveMQTextMessage damaged = new ActiveMQTextMessage();
        damaged.setContent(new ByteSequence(new byte[] {-1, -2, -3}));
        damaged.setCompressed(true);
        sender(queue).send(damaged);

        assertThat(api().get(queuePath + "/messages")
                        .at("/messages/0/body/base64")
                        .asText())
                .isEqualTo("//79");
    }

    @Test
    void aPreviewEndsAtAWholeCharacterAndAPageAtItsSize() throws Exception {
        String large = "å".repeat(1 << 20);
        client().options("jms.useCompression=true").connect().sender(queue).send(large, large, large, large, large);

        JsonNode body =
                api().get(queuePath + "/messages?limit=1&previewBytes=5").at("/messages/0/body");
        JsonNode page = api().get(queuePath + "/messages?previewBytes=1048576");

        assertThat(body.get("text").asText()).isEqualTo("åå");
        assertThat(body.get("truncated").asBoolean()).isTrue();
        assertThat(page.get("messages")).hasSize(4);
        assertThat(api().get(queuePath + "/messages?from=" + page.get("next")).get("messages"))
                .hasSize(1);
    }
}
