package io.waybill.support.load;

import io.waybill.support.history.Disruption;
import io.waybill.support.history.MessageSource.Policy;
import io.waybill.support.history.ProducedMessage;
import io.waybill.support.history.UnitOfWork;
import io.waybill.support.load.ClientSession.Received;
import io.waybill.support.load.LoadContext.Phase;
import jakarta.jms.JMSException;
import jakarta.jms.TransactionRolledBackException;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import javax.transaction.xa.XAException;

/** An application that receives, sends or does both, in one transaction if its mode has them. */
class Worker extends Application {
    private static final long FIRST_WAIT_MS = 200;
    private static final long NEXT_WAIT_MS = 80;
    private static final int RECONNECT_PAUSE_MS = 50;

    /** Long enough for a transaction to be open from before a cut until after the reconnect. */
    private static final int SLOW_COMMIT_MS = 400;

    /** ActiveMQ's client and Qpid JMS report a rollback also for a commit whose reply was lost, and only these words tell. */
    private static final Pattern REPLY_WAS_LOST =
            Pattern.compile("in doubt due to failover|Commit failed, connection offline");

    private final ClientSession session;
    private final MessageFactory messages;
    private boolean connected;
    private Disruption ownDisruption;
    private UnitOfWork work;

    Worker(Role role, ClientSession session, LoadContext context, SplittableRandom random) {
        super(role, context, random);
        this.session = session;
        messages = new MessageFactory(name, context, random);
    }

    @Override
    final void open() throws Exception {
        session.open();
        connected = true;
    }

    @Override
    final void close() throws Exception {
        if (role.mode().isStomp()) {
            session.breakOff();
        }
    }

    @Override
    final boolean step() throws Exception {
        work = newWork();
        try {
            if (!connected) {
                reconnect();
            }
            recover();
            boolean wentWell = role.mode().isTransacted() ? transact() : workOutsideTransactions();
            perhapsLeave();
            return wentWell;
        } catch (JMSException | XAException | IOException e) {
            failed(work, e);
            if (!connected || !(e instanceof TransactionRolledBackException)) {
                startAfresh();
            }
            return false;
        }
    }

    /** Decides what an earlier step left undecided. */
    void recover() throws Exception {}

    void failed(UnitOfWork failed, Exception cause) {
        if (cause instanceof TransactionRolledBackException
                && !REPLY_WAS_LOST.matcher(String.valueOf(cause.getMessage())).find()) {
            history.rolledBack(failed, cause.toString());
        }
        history.failed(failed, cause);
    }

    /** Returns whether the work was committed or acknowledged. */
    boolean settle(UnitOfWork ending) throws Exception {
        if (!ending.isEmpty() && failsOnPurpose()) {
            history.rolledBack(ending, "on purpose");
            session.rollBack();
            return false;
        }
        history.asking(ending);
        if (session.commit()) {
            history.confirmed(ending);
        } else {
            history.unanswered(ending, "");
        }
        return true;
    }

    /** The connection is about to be broken off with this work open. */
    void abandon(UnitOfWork open) throws Exception {
        history.rolledBack(open, "its client left");
    }

    private boolean transact() throws Exception {
        session.begin(work);
        int most = role.mode().maxSent;
        if (role.source() == null) {
            pause();
            sendBurst(1 + random.nextInt(most));
        } else {
            receive(1 + random.nextInt(role.mode().maxReceived));
            // One result for each message, so that the checker can tell whether a commit in doubt took effect.
            sendBurst(Math.min(most, work.receivedCount()));
            if (work.receivedCount() > 1 && context.isIn(Phase.SURGE) && oneIn(2)) {
                rest(SLOW_COMMIT_MS);
            }
        }
        return settle(work) && (role.source() != null || !work.isEmpty());
    }

    private boolean workOutsideTransactions() throws Exception {
        session.begin(work);
        if (role.source() == null) {
            pause();
            return sendAlone();
        }
        if (role.mode().acknowledgesOnReceipt()) {
            history.asking(work);
        }
        receive(1 + random.nextInt(role.mode().maxReceived));
        if (!work.isEmpty() && settle(work) && role.mode().maxSent > 0) {
            work = newWork();
            sendAlone();
        }
        return true;
    }

    private boolean sendAlone() throws Exception {
        history.asking(work);
        sendBurst(1);
        history.confirmed(work);
        return !work.isEmpty();
    }

    /** Mostly to one destination, so that its consumers get several at once. */
    private void sendBurst(int count) throws Exception {
        String destination = context.destinations().any(random);
        for (int left = count; left > 0; left--) {
            Optional<ProducedMessage> message = messages.next(work, destination);
            if (message.isPresent()) {
                session.send(message.get(), context.destinations().isGrouped(destination));
            }
            destination = oneIn(4) ? context.destinations().any(random) : destination;
        }
    }

    private void receive(int most) throws Exception {
        while (work.receivedCount() < most) {
            long waitMs = work.isEmpty() ? FIRST_WAIT_MS : NEXT_WAIT_MS;
            if (holdsBack()) {
                Thread.sleep(waitMs);
                return;
            }
            Optional<Received> next = session.receive(waitMs);
            if (next.isEmpty()) {
                return;
            }
            history.received(work, role.source(), next.get().body(), next.get().redelivered());
            rest(role.source().policy() == Policy.LAGS ? 0 : context.pace().holdMs());
        }
    }

    /** So a few old messages lie in each segment of the store, and many wait unread in a prefetch buffer. */
    private boolean holdsBack() {
        return role.source().policy() == Policy.LAGS
                && !context.isIn(Phase.DRAIN)
                && history.backlog(role.source().destination()) <= LoadContext.MAX_BACKLOG / 2;
    }

    /** Now and then it ends its connection: with a goodbye, or in the middle of its work. */
    private void perhapsLeave() throws Exception {
        int odds = context.pace().unitsPerConnection();
        if (odds == 0 || !role.alone() || context.isIn(Phase.DRAIN) || !oneIn(odds)) {
            return;
        }
        work = newWork();
        connected = false;
        // The broker may notice a cut socket only after the next connection has asked for the same client id.
        if (role.source() == null
                || role.source().destination().startsWith(LoadDestinations.TOPIC)
                || role.mode().acknowledgesOnReceipt()
                || random.nextBoolean()) {
            session.sayGoodbye();
        } else {
            session.begin(work);
            receive(1);
            abandon(work);
            breakOff();
        }
    }

    /** As an application would after an exception that it does not understand. */
    private void startAfresh() throws Exception {
        if (role.alone()) {
            breakOff();
            rest(RECONNECT_PAUSE_MS);
        } else {
            session.rollBack();
        }
    }

    private void breakOff() throws Exception {
        if (ownDisruption == null) {
            ownDisruption = history.disrupting(name + " breaks its connection off", Set.of(role.connection()));
        }
        connected = false;
        session.breakOff();
    }

    private void reconnect() throws Exception {
        open();
        history.count("connections made anew", 1);
        if (ownDisruption != null) {
            ownDisruption.end();
            ownDisruption = null;
        }
    }
}
