package io.waybill.openwire.session;

import static org.apache.activemq.command.TransactionInfo.BEGIN;
import static org.apache.activemq.command.TransactionInfo.COMMIT_TWO_PHASE;
import static org.apache.activemq.command.TransactionInfo.END;
import static org.apache.activemq.command.TransactionInfo.PREPARE;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.record.Change;
import io.waybill.transport.MemoryBroker;
import java.io.IOException;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.XATransactionId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The link breaks between a transaction's acknowledgement and its commit, and failover repeats only the sends. */
class ReplayedTransactionsTest {

    private static final int WORKER = 1;
    private static final int OTHER_SESSION = 2;

    private final MemoryBroker broker = OpenWireBroker.start();
    private final ScriptedClient client = new ScriptedClient(broker.address(), 12, "worker");
    private final MessageDispatch order;

    ReplayedTransactionsTest() throws IOException {
        client.send(OTHER_SESSION, 1, "orders", null, null);
        client.consume(WORKER, "orders");
        order = client.receive();
    }

    @AfterEach
    void stop() throws IOException {
        client.close();
        broker.close();
    }

    @Test
    void aCommitWhoseAcknowledgementWasLostIsRefusedAndTheNextOneWorks() throws IOException {
        TransactionId transaction = client.begin(1);
        client.send(WORKER, 1, "results", null, transaction);
        client.acknowledge(order, order, 1, transaction);

        restore();
        client.send(WORKER, 1, "results", null, client.begin(1));

        assertThat(client.commit(transaction)).isFalse();
        assertThat(commits()).isZero();
        MessageDispatch again = client.receive();
        TransactionId next = client.begin(2);
        client.send(WORKER, 2, "results", null, next);
        client.acknowledge(again, again, 1, next);
        assertThat(client.commit(next)).isTrue();
        assertThat(commits()).isOne();
    }

    @Test
    void soIsOneThatOnlyAcknowledged() throws IOException {
        client.acknowledge(order, order, 1, client.begin(1));

        restore();

        assertThat(client.commit(client.begin(1))).isFalse();
    }

    @Test
    void soIsThePrepareOfAnXaBranch() throws IOException {
        TransactionId branch = branch();
        client.step(branch, BEGIN);
        client.acknowledge(order, order, 1, branch);

        restore();
        beginSendAndEnd(branch);

        assertThat(client.step(branch, PREPARE)).isFalse();
    }

    @Test
    void anXaBranchWhoseCommitWasAnsweredTooLateIsConfirmedAgain() throws IOException {
        TransactionId branch = branch();
        client.step(branch, BEGIN);
        client.acknowledge(order, order, 1, branch);
        beginSendAndEnd(branch);
        client.step(branch, PREPARE);
        client.step(branch, COMMIT_TWO_PHASE);

        restore();
        beginSendAndEnd(branch);

        assertThat(client.step(branch, PREPARE)).isTrue();
        assertThat(client.step(branch, COMMIT_TWO_PHASE)).isTrue();
    }

    @Test
    void theTransactionOfASessionWithoutConsumersCommits() throws IOException {
        client.send(OTHER_SESSION, 2, "results", null, client.begin(1));

        restore();
        TransactionId transaction = client.begin(1);
        client.send(OTHER_SESSION, 2, "results", null, transaction);

        assertThat(client.commit(transaction)).isTrue();
    }

    @Test
    void aTransactionThatBeginsAfterTheReplayNeedNotAcknowledge() throws IOException {
        restore();
        client.send(OTHER_SESSION, 2, "elsewhere", null, null);

        TransactionId transaction = client.begin(1);
        client.send(WORKER, 1, "results", null, transaction);

        assertThat(client.commit(transaction)).isTrue();
    }

    @Test
    void anAcknowledgementOfAnOldCopyClosesTheConnectionBeforeItsCommit() throws IOException {
        restore();
        client.receive();

        client.acknowledge(order, order, 1, client.begin(1));

        client.awaitClosed();
        restore();
        assertThat(client.receive().getMessage().getMessageId())
                .hasToString(order.getMessage().getMessageId().toString());
    }

    @Test
    void branchesThatOnlySendCommitAfterTheFirstWasRefused() throws IOException {
        restore();
        beginSendAndEnd(branch(1), 1);
        assertThat(client.step(branch(1), PREPARE)).isFalse();

        for (int number = 2; number <= 4; number++) {
            beginSendAndEnd(branch(number), number);
            assertThat(client.step(branch(number), PREPARE)).isTrue();
            assertThat(client.step(branch(number), COMMIT_TWO_PHASE)).isTrue();
        }
    }

    @Test
    void aBranchThatLostItsAcknowledgementIsRefusedBehindAnotherThatWas() throws IOException {
        restore();
        beginSendAndEnd(branch(1), 1);
        assertThat(client.step(branch(1), PREPARE)).isFalse();

        sendWithAGap(branch(2), 2);

        assertThat(client.step(branch(2), PREPARE)).isFalse();
    }

    @Test
    void theReplayIsOverOnceANewBranchHasCommitted() throws IOException {
        restore();
        beginSendAndEnd(branch(1), 1);
        client.step(branch(1), PREPARE);
        beginSendAndEnd(branch(2), 2);
        client.step(branch(2), PREPARE);
        client.step(branch(2), COMMIT_TWO_PHASE);

        // Threads that share a connection can overtake each other's commands.
        sendWithAGap(branch(3), 3);

        assertThat(client.step(branch(3), PREPARE)).isTrue();
    }

    private void sendWithAGap(TransactionId branch, int sequence) throws IOException {
        client.step(branch, BEGIN);
        client.send(WORKER, sequence, "results", null, branch);
        client.loseCommand();
        client.step(branch, END);
    }

    private void restore() throws IOException {
        client.reconnect();
        client.consume(WORKER, "orders");
    }

    private void beginSendAndEnd(TransactionId branch) throws IOException {
        beginSendAndEnd(branch, 1);
    }

    private void beginSendAndEnd(TransactionId branch, int sequence) throws IOException {
        client.step(branch, BEGIN);
        client.send(WORKER, sequence, "results", null, branch);
        client.step(branch, END);
    }

    private static TransactionId branch() {
        return branch(1);
    }

    private static TransactionId branch(int number) {
        var branch = new XATransactionId();
        branch.setGlobalTransactionId(new byte[] {(byte) number});
        branch.setBranchQualifier(new byte[] {1});
        return branch;
    }

    private long commits() {
        return broker.records().stream()
                .filter(record -> record.change() instanceof Change.Committed)
                .count();
    }
}
