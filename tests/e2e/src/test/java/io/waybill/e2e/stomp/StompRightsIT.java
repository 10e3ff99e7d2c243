package io.waybill.e2e.stomp;

import static io.waybill.support.client.StompSocket.frame;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.broker.SecuredBrokers;
import io.waybill.support.client.StompSocket;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StompRightsIT extends EndToEnd {

    @RegisterExtension
    final SecuredBrokers brokers = new SecuredBrokers();

    @BeforeEach
    void useTheBrokerFromXml() {
        use(brokers.fromActiveMqXml());
    }

    @Test
    void aWrongPasscodeEndsTheConnectionAndWhatFollowedItIsNotDone() throws Exception {
        StompSocket stranger = socket();
        stranger.write(frame("CONNECT", "", "login:root", "passcode:guess")
                + frame("SEND", "sneaked", "destination:/queue/orders.sneak.open"));

        assertThat(stranger.next("ERROR").header("message")).isEqualTo("User name [root] or password is invalid.");
        assertThat(stranger.readToEnd()).doesNotContain("CONNECTED");
        as("root").subscribe("/queue/orders.sneak.open").expectNothing();
    }

    @Test
    @WaybillOnly("ActiveMQ may close a socket before it has read all of it")
    void aClientMayLogInSendAndHangUpWithoutWaiting() throws Exception {
        String large = "x".repeat(1 << 20);
        StompSocket hasty = socket();
        hasty.write(frame("CONNECT", "", "login:sam", "passcode:sam-secret")
                + frame("SEND", large, "destination:/queue/orders.hasty.open", "receipt:stored"));
        hasty.next("CONNECTED");
        hasty.next("RECEIPT");

        StompSocket gone = socket();
        gone.write(frame("CONNECT", "", "login:sam", "passcode:sam-secret")
                + frame("SEND", "small", "destination:/queue/orders.hasty.open")
                + frame("DISCONNECT", ""));
        gone.close();

        as("ada").subscribe("/queue/orders.hasty.open").expect(large, "small");
    }

    @Test
    void aDeniedFrameGetsAnError() throws Exception {
        as("root").send("/queue/orders.stomp.open", "first").send("/queue/orders.stomp.closed", "private");

        assertThat(as("ada")
                        .refused("SEND", "destination:/queue/orders.stomp.open")
                        .header("message"))
                .startsWith("User ada is not authorized to write to")
                .endsWith("orders.stomp.open");
        assertThat(as("ada")
                        .refused("SUBSCRIBE", "id:s", "destination:/queue/orders.stomp.closed")
                        .header("message"))
                .startsWith("User ada is not authorized to read from");
    }

    @Test
    void theUserIdIsTheLoginWhateverAHeaderSays() throws Exception {
        as("sam").send("/queue/orders.stomp-id.open", "forged", "JMSXUserID:root");

        assertThat(as("ada")
                        .subscribe("/queue/orders.stomp-id.open")
                        .expect("forged")
                        .header("JMSXUserID"))
                .isEqualTo("sam");
    }

    private StompSocket as(String user) throws IOException {
        StompSocket socket = socket();
        socket.connect("1.2", "login:" + user, "passcode:" + user + "-secret");
        return socket;
    }

    private StompSocket socket() throws IOException {
        return closeAfterTest(new StompSocket(broker().stompPort()));
    }
}
