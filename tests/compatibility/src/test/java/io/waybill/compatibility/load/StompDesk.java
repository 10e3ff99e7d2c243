package io.waybill.compatibility.load;

import io.waybill.compatibility.stomp.Frame;
import io.waybill.compatibility.stomp.StompSocket;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;

/** STOMP 1.2 with a receipt for every frame. Outside a transaction a rollback is a NACK. */
final class StompDesk implements Desk {

    private static final String TRANSACTION = "transaction:t";

    private final StompSocket socket;
    private final boolean transacted;
    private final String[] scope;
    private final Deque<Frame> inHand = new ArrayDeque<>();

    /** After an ABORT the client still holds its messages, and it is for the client to try them again. */
    private final Deque<Frame> aborted = new ArrayDeque<>();

    StompDesk(int port, Lane lane, boolean transacted) throws IOException {
        this.transacted = transacted;
        scope = transacted ? new String[] {TRANSACTION} : new String[0];
        socket = new StompSocket(port);
        socket.connect("1.2");
        socket.subscribe(address(lane), "ack:client-individual", "activemq.prefetchSize:20");
    }

    @Override
    public boolean isTransacted() {
        return transacted;
    }

    @Override
    public void begin(Work work) throws IOException {
        if (transacted) {
            socket.request("BEGIN", TRANSACTION);
        }
    }

    @Override
    public void send(Letter letter) throws IOException {
        String group = "JMSXGroupID:" + letter.group;
        socket.send(address(letter.lane), letter.text(), StompSocket.join(scope, group, "persistent:true"));
    }

    @Override
    public Optional<Delivery> receive() throws IOException {
        boolean again = !aborted.isEmpty();
        Optional<Frame> next = again ? Optional.of(aborted.removeFirst()) : socket.poll();
        if (next.isPresent()) {
            inHand.add(next.get());
            if (transacted) {
                socket.ack(next.get(), scope);
            }
        }
        return next.map(frame -> new Delivery(frame.text(), again || "true".equals(frame.header("redelivered"))));
    }

    @Override
    public void commit() throws IOException {
        if (transacted) {
            socket.request("COMMIT", TRANSACTION);
        } else {
            socket.ack(inHand.getFirst());
        }
        inHand.clear();
    }

    @Override
    public void rollBack() throws IOException {
        if (transacted) {
            socket.request("ABORT", TRANSACTION);
            inHand.descendingIterator().forEachRemaining(aborted::addFirst);
        } else {
            socket.nack(inHand.getFirst());
        }
        inHand.clear();
    }

    @Override
    public void leave() throws IOException {
        socket.disconnect();
    }

    @Override
    public void cut() throws IOException {
        socket.close();
    }

    private static String address(Lane lane) {
        return (lane == Lane.DURABLE ? "/topic/" : "/queue/") + lane.destination;
    }
}
