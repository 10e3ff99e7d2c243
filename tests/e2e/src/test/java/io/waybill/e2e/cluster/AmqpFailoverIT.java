package io.waybill.e2e.cluster;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.NodeFixture;
import io.waybill.support.network.LinkProxy;
import io.waybill.support.waiting.Background;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.Queue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.Test;

@WaybillOnly("Classic has no replicated store")
class AmqpFailoverIT extends OnCluster {

    @Test
    void whatQpidJmsSendsAgainToANewLeaderIsStoredOnce() throws Exception {
        NodeFixture leader = cluster.leader();
        try (LinkProxy link = new LinkProxy(leader.broker().openWirePort());
                JMSContext context = new JmsConnectionFactory(failoverUrl(link, leader)).createContext()) {
            Queue orders = context.createQueue(queue);
            JMSProducer producer = context.createProducer().send(orders, "confirmed");
            link.holdReplies();
            Background unconfirmed = Background.run(() -> producer.send(orders, "unconfirmed"));
            await("the message to be stored")
                    .until(() -> leader.broker().api().texts("/queues/" + queue).size() == 2);
            assertThat(unconfirmed.isDone()).isFalse();

            leader.kill();
            link.cut();

            unconfirmed.join();
            assertThat(cluster.leader().broker().api().texts("/queues/" + queue))
                    .containsExactly("confirmed", "unconfirmed");
        }
    }

    private String failoverUrl(LinkProxy toLeader, NodeFixture leader) {
        return Stream.concat(
                        Stream.of(toLeader.port()),
                        cluster.allBut(leader).stream()
                                .map(node -> node.broker().openWirePort()))
                .map(port -> "amqp://127.0.0.1:" + port)
                .collect(Collectors.joining(",", "failover:(", ")"));
    }
}
