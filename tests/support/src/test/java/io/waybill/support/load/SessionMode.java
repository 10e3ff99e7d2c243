package io.waybill.support.load;

import jakarta.jms.Session;
import org.apache.activemq.ActiveMQSession;

/** How a session works: its ack mode, and the most messages that it receives and sends in one unit of work. */
enum SessionMode {
    AUTO_RECEIVE(Session.AUTO_ACKNOWLEDGE, 1, 0),
    AUTO_LISTENER(Session.AUTO_ACKNOWLEDGE, 1, 0),
    DUPS_OK(Session.DUPS_OK_ACKNOWLEDGE, 1, 0),
    CLIENT_ACK(Session.CLIENT_ACKNOWLEDGE, 5, 0),
    INDIVIDUAL_ACK(ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE, 1, 0),
    TX_CONSUME_ONE(Session.SESSION_TRANSACTED, 1, 0),
    TX_CONSUME_MANY(Session.SESSION_TRANSACTED, 6, 0),
    TX_CONSUME_AND_SEND_ONE(Session.SESSION_TRANSACTED, 1, 1),
    TX_CONSUME_AND_SEND_MANY(Session.SESSION_TRANSACTED, 6, 6),
    SEND(Session.AUTO_ACKNOWLEDGE, 0, 1),
    SEND_PIPELINED(Session.AUTO_ACKNOWLEDGE, 0, 8),
    TX_SEND_ONE(Session.SESSION_TRANSACTED, 0, 1),
    TX_SEND_MANY(Session.SESSION_TRANSACTED, 0, 12),
    XA(Session.SESSION_TRANSACTED, 6, 4),
    STOMP(Session.CLIENT_ACKNOWLEDGE, 1, 1),
    STOMP_TX(Session.SESSION_TRANSACTED, 6, 4);

    final int ackMode;
    final int maxReceived;
    final int maxSent;

    SessionMode(int ackMode, int maxReceived, int maxSent) {
        this.ackMode = ackMode;
        this.maxReceived = maxReceived;
        this.maxSent = maxSent;
    }

    boolean isTransacted() {
        return ackMode == Session.SESSION_TRANSACTED;
    }

    /** The client acknowledges inside {@code receive()}, so the application cannot fail a message. */
    boolean acknowledgesOnReceipt() {
        return this == AUTO_RECEIVE || this == DUPS_OK;
    }

    boolean isStomp() {
        return this == STOMP || this == STOMP_TX;
    }
}
