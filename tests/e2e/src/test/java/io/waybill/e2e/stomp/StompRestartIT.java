package io.waybill.e2e.stomp;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.WaybillOnly;
import io.waybill.support.client.StompSocket;
import org.junit.jupiter.api.Test;

class StompRestartIT extends OverStomp {

    @Test
    @WaybillOnly("It needs a waybill.yaml")
    void whatHasAReceiptSurvivesAKillUnlessItHasExpired() throws Exception {
        ownBroker()
                .config("destinations: [{topic: '>', retain: {count: 1000000}}]")
                .start();
        stomp("client-id:c")
                .subscribe(stompTopic, "activemq.subscriptionName:n")
                .disconnect();
        long expires = System.currentTimeMillis() + 500;
        StompSocket sender = stomp().sendAll(stompTopic, "news");
        sender.send(stompQueue, "1", "persistent:true", "orderId:1")
                .send(stompQueue, "expired", "persistent:true", "expires:" + expires)
                .refused("SEND", "destination:" + stompQueue, "persistent:true", "expires:0.5");
        try (StompSocket cutOff = stomp()) {
            cutOff.write("SEND\ndestination:" + stompQueue + "\npersistent:true\n\nunfinished");
        }
        // The receipt of the volatile message vouches for the one before it.
        sender.write(StompSocket.frame("SEND", "2", "destination:" + stompQueue, "persistent:true"));
        sender.send(stompQueue, "volatile");

        broker().killAndRestart();
        await("the expiry").until(() -> System.currentTimeMillis() > expires);

        StompSocket receiver = stomp().subscribe(stompQueue);
        assertThat(receiver.expect("1").header("orderId")).isEqualTo("1");
        receiver.expect("2");
        receiver.expectNothing();
        stomp("client-id:c")
                .subscribe(stompTopic, "activemq.subscriptionName:n")
                .expect("news");
        stomp().subscribe(stompTopic, "activemq.retroactive:true").expect("news");
    }
}
