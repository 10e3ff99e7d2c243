package io.waybill.e2e.stomp;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.client.ReceivedFrame;
import io.waybill.support.client.StompSocket;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import java.io.ByteArrayOutputStream;
import java.io.ObjectOutputStream;
import java.net.URI;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** JMS bodies that are neither text nor bytes. */
class StompBodiesIT extends OverStomp {

    static List<Arguments> classicsForms() {
        return List.of(
                Arguments.of("json", Map.of(), "{\"map\":\"\"}"),
                Arguments.of("json", Map.of("a", "b"), "{\"map\":{\"entry\":{\"string\":[\"a\",\"b\"]}}}"),
                Arguments.of("json", Map.of("a", "12"), "{\"map\":{\"entry\":{\"string\":[\"a\",12]}}}"),
                Arguments.of("json", Map.of("a", "007"), "{\"map\":{\"entry\":{\"string\":[\"a\",\"007\"]}}}"),
                Arguments.of(
                        "json",
                        Map.of("a", 1, "b", true, "c", 2.0),
                        "{\"map\":{\"entry\":[{\"string\":\"a\",\"int\":1},{\"string\":\"b\",\"boolean\":true},{\"string\":\"c\",\"double\":2}]}}"),
                Arguments.of("xml", Map.of(), "<map/>"),
                Arguments.of("xml", Map.of("a", "<'&\">\r", "b", List.of(1L)), """
                        <map>
                          <entry>
                            <string>a</string>
                            <string>&lt;&apos;&amp;&quot;&gt;&#xd;</string>
                          </entry>
                          <entry>
                            <string>b</string>
                            <list>
                              <long>1</long>
                            </list>
                          </entry>
                        </map>"""));
    }

    @ParameterizedTest
    @MethodSource("classicsForms")
    void aTransformationGivesAndTakesClassicsForm(String format, Map<String, Object> map, String text)
            throws Exception {
        sendMap(sender(queue), map);
        StompSocket client = stomp().subscribe(stompQueue, "transformation:jms-" + format);

        assertThat(client.expect(text).header("transformation")).isEqualTo("jms-map-" + format);

        client.send(stompQueue + ".back", text, "transformation:jms-map-" + format);
        assertThat(entries(consume(queue + ".back").next())).isEqualTo(map);
    }

    @ParameterizedTest
    @ValueSource(strings = {"jms-map-json", "jms-map-xml"})
    void everyKindOfValueKeepsItsTypeThereAndBack(String transformation) throws Exception {
        Map<String, Object> map = new HashMap<>(Map.of(
                "text",
                " Åsa /\n",
                "empty",
                "",
                "flag",
                "true",
                "long",
                1234567890123456789L,
                "byte",
                (byte) 2,
                "short",
                (short) 3,
                "float",
                0.1f,
                "large",
                2.25e30,
                "nan",
                Double.NaN,
                "char",
                'x'));
        map.putAll(Map.of(
                "bytes", new byte[] {1, -1}, "list", List.of(1, 2), "map", Map.of("k", "v"), "fraction", "1.50"));
        map.put("none", null);
        sendMap(sender(queue), map);
        StompSocket client = stomp().subscribe(stompQueue, "transformation:" + transformation);

        client.send(stompQueue + ".back", client.next("MESSAGE").text(), "transformation:" + transformation);

        Map<String, Object> back = entries(consume(queue + ".back").next());
        assertThat(back).hasSameSizeAs(map);
        map.forEach((name, value) -> assertThat(back.get(name)).as(name).isEqualTo(value));
    }

    @Test
    void whatIsNoMapStaysAsItWasSent() throws Exception {
        String entity =
                "<!DOCTYPE map [<!ENTITY e SYSTEM \"missing\">]><map><entry><string>&e;</string><int>x</int></entry></map>";
        stomp().send(stompQueue, "{\"a\":1}", "transformation:jms-map-json")
                .send(stompQueue, entity, "transformation:jms-map-xml")
                .send(stompQueue, "{}", "transformation:jms-map-json", "content-length:2");
        TextReceiver receiver = consume(queue);

        assertThat(receiver.expect("{\"a\":1}").propertyExists("transformation-error"))
                .isTrue();
        assertThat(receiver.expect(entity).propertyExists("transformation-error"))
                .isTrue();
        assertThat(receiver.next()).isInstanceOf(BytesMessage.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @WaybillOnly("Classic empties them")
    void aMapAndAStreamArriveAsJsonAndAnObjectAsItsBytes(boolean compressed) throws Exception {
        TextSender sender =
                client().options("jms.useCompression=" + compressed).connect().sender(queue);
        Session session = sender.client().session();
        ArrayList<Integer> object = new ArrayList<>(List.of(1));
        var serialized = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(serialized)) {
            out.writeObject(object);
            out.flush();
            out.reset();
        }
        sendMap(sender, Map.of("a", 1));
        sender.send(stream(session)).send(session.createObjectMessage(object));

        StompSocket client = stomp().subscribe(stompQueue);

        assertThat(client.expect("{\"a\":1}").header("content-type")).isEqualTo("application/json");
        client.expect("[1,\"two\",null,\"Aw==\"]");
        ReceivedFrame frame = client.next("MESSAGE");
        assertThat(frame.header("content-type")).isEqualTo("application/x-java-serialized-object");
        assertThat(frame.body()).isEqualTo(serialized.toByteArray());
    }

    @Test
    @WaybillOnly("Classic empties it")
    void aBlobIsNotConsumedAsAnEmptyBody() throws Exception {
        TextSender sender = sender(queue);
        sender.send(((ActiveMQSession) sender.client().session())
                .createBlobMessage(URI.create("file:/nowhere").toURL()));

        assertThat(receiveOverHttp().statusCode()).isEqualTo(409);
        StompSocket client = stomp();
        client.write(StompSocket.frame("SUBSCRIBE", "", "id:s", "destination:" + stompQueue));
        assertThat(client.next("ERROR").text()).contains("blob");
        awaitDeadLetters(queue, 1);
    }

    @Test
    @WaybillOnly("Classic's servlet empties it")
    void httpGivesTheSameJson() throws Exception {
        TextSender sender = sender(queue);
        sender.send(stream(sender.client().session()));

        assertThat(receiveOverHttp().body()).isEqualTo("[1,\"two\",null,\"Aw==\"]");
    }

    @Test
    @WaybillOnly("Classic needs a plugin and a transformation")
    void statisticsCanBeAskedFor() throws Exception {
        StompSocket client = stomp().send(stompQueue, "m").subscribe("/temp-queue/r");

        client.send("/queue/ActiveMQ.Statistics.Destination." + queue, "", "reply-to:/temp-queue/r");

        assertThat(client.next("MESSAGE").text()).contains("\"size\":1");
    }

    private HttpResponse<String> receiveOverHttp() throws Exception {
        return broker().api().request("DELETE", "/api/message/" + queue + "?type=queue&oneShot=true");
    }

    private static StreamMessage stream(Session session) throws JMSException {
        StreamMessage stream = session.createStreamMessage();
        stream.writeInt(1);
        stream.writeString("two");
        stream.writeString(null);
        stream.writeBytes(new byte[] {3});
        return stream;
    }

    private static void sendMap(TextSender sender, Map<String, Object> entries) throws JMSException {
        MapMessage map = sender.client().session().createMapMessage();
        for (Map.Entry<String, Object> entry : entries.entrySet()) {
            map.setObject(entry.getKey(), entry.getValue());
        }
        sender.send(map);
    }

    private static Map<String, Object> entries(Message message) throws JMSException {
        Map<String, Object> entries = new HashMap<>();
        ActiveMQMapMessage map = (ActiveMQMapMessage) message;
        for (String name : Collections.list(map.getMapNames())) {
            Object value = map.getObject(name);
            entries.put(
                    name,
                    value instanceof Map<?, ?> inner
                            ? Map.of("k", inner.get("k").toString())
                            : value);
        }
        return entries;
    }
}
