package io.waybill.server.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.mqtt.MqttConnAckMessage;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.IntegerProperty;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.waybill.support.waiting.Timeouts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** An MQTT 5 client with a stored session and a delayed will. Unlike a library, it leaves its exchanges unfinished. */
final class MqttDevice implements AutoCloseable {

    private static final int NEVER = -1;
    private static final int WILL_DELAY_SECONDS = 3600;

    final boolean sessionPresent;

    private final EmbeddedChannel codec = new EmbeddedChannel(MqttEncoder.INSTANCE, new MqttDecoder());
    private final Socket socket;

    MqttDevice(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout((int) Timeouts.LIMIT.toMillis());
        write(MqttMessageBuilders.connect()
                .protocolVersion(MqttVersion.MQTT_5)
                .clientId("device")
                .properties(only(MqttProperties.SESSION_EXPIRY_INTERVAL, NEVER))
                .willFlag(true)
                .willTopic("status")
                .willMessage("gone".getBytes(UTF_8))
                .willProperties(only(MqttProperties.WILL_DELAY_INTERVAL, WILL_DELAY_SECONDS))
                .build());
        sessionPresent = ((MqttConnAckMessage) next(MqttMessageType.CONNACK))
                .variableHeader()
                .isSessionPresent();
    }

    void subscribe(String filter) throws IOException {
        write(MqttMessageBuilders.subscribe()
                .messageId(1)
                .addSubscription(MqttQoS.EXACTLY_ONCE, filter)
                .build());
        next(MqttMessageType.SUBACK);
    }

    /** At QoS 2 and retained. It is never released, so its packet id stays in use. */
    void publish(int packetId, String topic, String text) throws IOException {
        write(MqttMessageBuilders.publish()
                .messageId(packetId)
                .qos(MqttQoS.EXACTLY_ONCE)
                .retained(true)
                .topicName(topic)
                .payload(Unpooled.copiedBuffer(text, UTF_8))
                .build());
    }

    /** The text of the next message, which is not acknowledged. */
    String receive() throws IOException {
        return ((MqttPublishMessage) next(MqttMessageType.PUBLISH)).payload().toString(UTF_8);
    }

    /** Passes over packets of other types. */
    MqttMessage next(MqttMessageType type) throws IOException {
        while (true) {
            MqttMessage packet = codec.readInbound();
            if (packet == null) {
                int read = socket.getInputStream().read();
                assertThat(read)
                        .as("a byte before the end, in the wait for %s", type)
                        .isNotNegative();
                codec.writeInbound(Unpooled.buffer().writeByte(read));
            } else if (packet.fixedHeader().messageType() == type) {
                return packet;
            }
        }
    }

    /** Without a DISCONNECT. */
    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void write(MqttMessage packet) throws IOException {
        codec.writeOutbound(packet);
        ByteBuf bytes = codec.readOutbound();
        bytes.readBytes(socket.getOutputStream(), bytes.readableBytes()).release();
    }

    private static MqttProperties only(int property, int value) {
        MqttProperties properties = new MqttProperties();
        properties.add(new IntegerProperty(property, value));
        return properties;
    }
}
