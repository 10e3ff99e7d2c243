package io.waybill.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.embedded.EmbeddedChannel;
import io.waybill.core.engine.api.Session;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each letter is a request, and a capital one takes longer than a connection's whole slice. */
class EngineTasksTest {

    private final ArrayDeque<Runnable> engineThread = new ArrayDeque<>();
    private final StringBuilder handled = new StringBuilder();

    @Test
    void anotherConnectionIsServedInTheMiddleOfCostlyRequestsWhichKeepTheirOrder() {
        EmbeddedChannel costly = connect();
        costly.writeInbound(Unpooled.copiedBuffer("ABCDEFGH", US_ASCII));
        costly.writeInbound(Unpooled.copiedBuffer("IJ", US_ASCII));
        var unused = costly.close();
        connect().writeInbound(Unpooled.copiedBuffer("x", US_ASCII));

        while (!engineThread.isEmpty()) {
            engineThread.remove().run();
        }

        assertThat(handled).hasToString("ABCDxEFGHIJ.");
    }

    @Test
    void aSessionHearsOfAWriteWhileItsRequestsWaitForALongOne() {
        EmbeddedChannel channel = connect();
        var wire = new EngineEndpoint<>(channel.pipeline().get(Letters.class));
        wire.own((Session) Proxy.newProxyInstance(
                Session.class.getClassLoader(),
                new Class<?>[] {Session.class},
                (busy, method, arguments) -> method.getName().equals("isBusy") ? true : null));
        channel.writeInbound(Unpooled.copiedBuffer("a", US_ASCII));

        wire.send('m');
        wire.flush(() -> handled.append("written"));
        while (!engineThread.isEmpty()) {
            engineThread.remove().run();
        }

        assertThat(handled).hasToString("written");
    }

    private EmbeddedChannel connect() {
        EmbeddedChannel channel = new EmbeddedChannel();
        channel.pipeline().addLast(new Letters(channel));
        return channel;
    }

    private final class Letters extends LetterEndpoint implements SocketListener<Character> {

        Letters(Channel channel) {
            super(channel, engineThread::add);
        }

        @Override
        protected SocketListener<Character> listener() {
            return this;
        }

        @Override
        public void received(List<Character> requests) {
            requests.forEach(handled::append);
            long endNs = System.nanoTime() + (Character.isUpperCase(requests.get(0)) ? 5_000_000 : 0);
            while (System.nanoTime() < endNs) {
                Thread.onSpinWait();
            }
        }

        @Override
        public void disconnected() {
            handled.append('.');
        }
    }
}
