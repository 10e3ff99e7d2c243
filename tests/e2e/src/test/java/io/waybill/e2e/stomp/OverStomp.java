package io.waybill.e2e.stomp;

import io.waybill.support.EndToEnd;
import io.waybill.support.client.StompSocket;
import java.io.IOException;

/** Adds STOMP sockets, and the test's queue and topic as STOMP spells them. */
abstract class OverStomp extends EndToEnd {

    static final String CLIENT = "ack:client";
    static final String INDIVIDUAL = "ack:client-individual";

    final String stompQueue = "/queue/" + queue;
    final String stompTopic = "/topic/" + queue;

    final StompSocket socket() throws IOException {
        return closeAfterTest(new StompSocket(broker().stompPort()));
    }

    /** A connection of version 1.2. */
    final StompSocket stomp(String... headers) throws IOException {
        return stompVersion("1.2", headers);
    }

    final StompSocket stompVersion(String version, String... headers) throws IOException {
        StompSocket socket = socket();
        socket.connect(version, headers);
        return socket;
    }
}
