package io.waybill.support.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.history.MessageSource.Policy;
import io.waybill.support.history.Violation.Kind;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Each kind of violation is planted, beside the most similar history that breaks no promise. */
class CheckerTest {
    private static final MessageSource STICKY = new MessageSource("sticky", "sticky", Policy.STICKY);
    private static final MessageSource STRICT = new MessageSource("strict", "strict", Policy.STRICT);
    private static final MessageSource UNGROUPED = new MessageSource("ungrouped", "ungrouped", Policy.UNGROUPED);
    private static final MessageSource FAILING = new MessageSource("failing", "failing", Policy.ALWAYS_FAILS);
    private static final MessageSource RESULTS = new MessageSource("results", "results", Policy.UNGROUPED);
    private static final MessageSource LEFT = new MessageSource("left", "topic://prices", Policy.STICKY);
    private static final MessageSource RIGHT = new MessageSource("right", "topic://prices", Policy.STICKY);
    private static final boolean MARKED = true;
    private static final boolean NEW = false;

    private final ClientHistory history = new ClientHistory();
    private MessageSource source = STICKY;
    private int units;

    CheckerTest() {
        Set.of(STICKY, STRICT, UNGROUPED, FAILING, RESULTS, LEFT, RIGHT).forEach(history::declare);
    }

    @Test
    void rollbacksMarkedRepeatsAfterACutAndAbsentSendsInDoubtBreakNoPromise() {
        commit(send(tx("p"), 1, 2));
        leaveInDoubt(send(tx("p"), 3, 4));
        rollBack(send(tx("p"), 5));
        leaveInDoubt(send(tx("p"), 6));
        acknowledge("a", NEW, 1, 2);
        cut("a");
        rollBack(receive(tx("b"), MARKED, 1, 2));
        commit(receive(tx("b"), MARKED, 1, 2, 6));
        expect();
    }

    @Test
    void aConfirmedMessageThatNeverComesIsLost() {
        confirm(1, 2, 3);
        acknowledge("a", NEW, 1, 3);
        expect(Kind.LOST);
    }

    @Test
    void aMessageThatDoesNotReturnAfterARollbackIsLost() {
        confirm(1);
        rollBack(receive(tx("a"), NEW, 1));
        expect(Kind.LOST);
    }

    @Test
    void theEvidenceNamesTheClientsTheDeliveriesAndTheFaultsNearThem() {
        confirm(1);
        UnitOfWork work = receive(tx("a"), NEW, 1);
        cut("a");
        cut("bystander");
        rollBack(work);
        assertThat(Checker.describe(Checker.violations(history), 1))
                .contains("1 LOST", "sticky/g#1 was sent in p/1 (CONFIRMED", "unmarked to a/2 (ROLLED_BACK", "CUT of a")
                .doesNotContain("bystander");
    }

    @Test
    void aTopicsMessageIsOwedToEverySubscription() {
        source = LEFT;
        confirm(1);
        acknowledge("a", NEW, 1);
        expect(Kind.LOST);

        source = RIGHT;
        acknowledge("b", NEW, 1);
        expect();
    }

    @Test
    void aDeadLetterThatTheApplicationFailedOnlyOnceOrProcessedIsWrong() {
        confirm(1, 2);
        acknowledge("a", NEW, 1);
        rollBack(receive(tx("a"), NEW, 2));
        history.deadLettered(message(1), "client-duplicate");
        history.deadLettered(message(2), "rejected");
        expect(Kind.WRONG_DEAD_LETTER, Kind.WRONG_DEAD_LETTER);
    }

    @Test
    void aMessageThatAlwaysFailsMustBeSeenAndThenBeADeadLetter() {
        source = FAILING;
        confirm(1, 2);
        rollBack(receive(tx("a"), NEW, 1));
        history.deadLettered(message(2), "client-duplicate");
        expect(Kind.LOST, Kind.WRONG_DEAD_LETTER);

        history.deadLettered(message(1), "rejected");
        rollBack(receive(tx("a"), NEW, 2));
        expect();
    }

    @Test
    void aGroupThatStoodStillIsAStallEvenIfALaterFaultFreedIt() {
        confirm(1, 2);
        history.stalled(ClientHistory.nowUs(), any -> true);
        assertThat(history.unprocessed(ClientHistory.nowUs(), any -> true)).isZero();
        cut("a");
        acknowledge("a", MARKED, 1, 2);
        expect(Kind.STALL);
    }

    @Test
    void aMessageThatNeverLeavesTheBrokerIsAStallAndNotLost() {
        confirm(1);
        history.leftOnBroker(source, message(1), "A consumer holds it.");
        expect(Kind.STALL);
    }

    @Test
    void aMessageThatNobodySentOrCommittedIsUnsent() {
        rollBack(send(tx("p"), 2));
        send(tx("p"), 3);
        acknowledge("a", NEW, 1, 2, 3);
        expect(Kind.UNSENT, Kind.UNSENT, Kind.UNSENT);
    }

    @Test
    void aMessageThatComesBeforeItsCommitIsUnsent() {
        UnitOfWork sender = send(tx("p"), 1);
        acknowledge("a", NEW, 1);
        commit(sender);
        expect(Kind.UNSENT);
    }

    @Test
    void aMessageFromAnotherSourceIsUnsent() {
        leaveInDoubt(send(tx("p"), 1));
        history.received(tx("a"), LEFT, message(1).body(), NEW);
        expect(Kind.UNSENT);
    }

    @Test
    void aDamagedBodyIsUnsent() {
        confirm(1);
        UnitOfWork work = tx("a");
        history.received(work, source, message(1).body() + "x", NEW);
        commit(work);
        expect(Kind.UNSENT);
    }

    @Test
    void aMessageThatOvertakesAnotherOfItsGroupIsOutOfOrderEvenAfterACut() {
        confirm(1, 2);
        cut("a");
        acknowledge("a", MARKED, 2, 1);
        expect(Kind.OUT_OF_ORDER);
    }

    @Test
    void aCutConsumerMaySeeTheNextMessageInItsBufferInWorkThatTakesNoEffect() {
        confirm(1, 2);
        rollBack(receive(tx("a"), NEW, 1));
        cut("a");
        rollBack(receive(tx("a"), NEW, 2));
        commit(receive(tx("b"), MARKED, 1, 2));
        expect();
    }

    @Test
    void theNextMessageInABufferIsOutOfOrderIfItsWorkTakesEffect() {
        confirm(1, 2);
        rollBack(receive(tx("a"), NEW, 1));
        cut("a");
        commit(receive(tx("a"), NEW, 2));
        commit(receive(tx("b"), MARKED, 1));
        expect(Kind.OUT_OF_ORDER);
    }

    @Test
    void theNextMessageInABufferIsOutOfOrderIfItsLinkDidNotBreak() {
        confirm(1, 2);
        rollBack(receive(tx("a"), NEW, 1));
        cut("bystander");
        rollBack(receive(tx("a"), NEW, 2));
        commit(receive(tx("b"), MARKED, 1, 2));
        expect(Kind.OUT_OF_ORDER);
    }

    @Test
    void aMessageInABufferIsOutOfOrderIfNobodyHasSeenItsPredecessor() {
        confirm(1, 2);
        cut("a");
        rollBack(receive(tx("a"), NEW, 2));
        commit(receive(tx("b"), MARKED, 1, 2));
        expect(Kind.OUT_OF_ORDER);
    }

    @Test
    void ungroupedMessagesHaveNoOrder() {
        source = UNGROUPED;
        confirm(1, 2);
        acknowledge("a", NEW, 2, 1);
        expect();
    }

    @Test
    void groupsHaveNoOrderAmongThemselves() {
        ProducedMessage other = new ProducedMessage("sticky", "other", 1, 0);
        UnitOfWork sender = send(tx("p"), 2);
        history.sending(sender, other);
        commit(sender);
        acknowledge("a", NEW, 2);
        UnitOfWork work = tx("a");
        history.received(work, source, other.body(), NEW);
        commit(work);
        expect();
    }

    @Test
    void repeatsThatAreCommittedInAnotherOrderAreOutOfOrder() {
        confirm(1, 2);
        leaveInDoubt(receive(plain("a"), NEW, 1, 2));
        cut("a");
        commit(receive(tx("a"), MARKED, 2, 1));
        expect(Kind.OUT_OF_ORDER);
    }

    @Test
    void aGroupAtTwoConsumersIsOutOfOrder() {
        confirm(1, 2);
        UnitOfWork first = receive(tx("a"), NEW, 1);
        UnitOfWork second = receive(tx("b"), NEW, 2);
        commit(first);
        commit(second);
        expect(Kind.OUT_OF_ORDER);
    }

    @Test
    void twoMessagesOfAStrictGroupInOneTransactionAreOutOfOrder() {
        source = STRICT;
        confirm(1, 2);
        commit(receive(tx("a"), NEW, 1, 2));
        expect(Kind.OUT_OF_ORDER);
    }

    @Test
    void aStrictGroupThatGoesBackIsOutOfOrder() {
        source = STRICT;
        confirm(1, 2);
        acknowledge("a", NEW, 1, 2);
        cut("a");
        acknowledge("b", MARKED, 1);
        expect(Kind.OUT_OF_ORDER);
    }

    @Test
    void anAutomaticAckMayLetTheNextMessageBeNotedFirst() {
        source = STRICT;
        confirm(1, 2);
        UnitOfWork slow = plain("a");
        history.asking(slow);
        acknowledge("b", NEW, 2);
        leaveInDoubt(receive(slow, NEW, 1));
        expect();
    }

    @Test
    void aMessageThatComesAsNewTwiceIsAnUnmarkedRepeat() {
        confirm(1);
        acknowledge("a", NEW, 1);
        cut("a");
        acknowledge("b", NEW, 1);
        expect(Kind.UNMARKED_REPEAT);
    }

    @Test
    void aConsumerNeverGetsAsNewWhatItHasHad() {
        confirm(1);
        cut("a");
        acknowledge("a", MARKED, 1);
        acknowledge("a", NEW, 1);
        expect(Kind.UNMARKED_REPEAT);
    }

    @Test
    void aCutConsumerMayStillSeeWhatAnotherHasCommittedButCannotCommitIt() {
        confirm(1);
        cut("a");
        commit(receive(tx("b"), MARKED, 1));
        UnitOfWork stale = receive(tx("a"), NEW, 1);
        rollBack(stale);
        expect();

        commit(stale);
        expect(Kind.COMMITTED_TWICE);
    }

    @Test
    void aRepeatThatNoFaultOfItsClientsExplainsIsNeedless() {
        cut("a");
        confirm(1);
        acknowledge("a", NEW, 1);
        cut("bystander");
        acknowledge("b", MARKED, 1);
        expect(Kind.NEEDLESS_REPEAT);
    }

    @Test
    void aFaultLastsWhileItsClientHoldsAMessageOfTheOldSocket() {
        source = UNGROUPED;
        confirm(1);
        cut("a");
        commit(receive(tx("b"), MARKED, 1));
        confirm(2);
        leaveInDoubt(receive(tx("a"), NEW, 1, 2));
        commit(receive(tx("b"), MARKED, 2));
        expect();
    }

    @Test
    void noLaterFaultExcusesARepeatAfterAConfirmedCommit() {
        confirm(1);
        commit(receive(tx("a"), NEW, 1));
        cut("a");
        acknowledge("a", MARKED, 1);
        expect(Kind.NEEDLESS_REPEAT);
    }

    @Test
    void aResultThatTwoSuccessfulCommitsSentIsCommittedTwice() {
        confirm(1);
        UnitOfWork first = sendResult(receive(tx("a"), NEW, 1), 1);
        cut("a");
        commit(first);
        commit(sendResult(receive(tx("a"), MARKED, 1), 2));
        consumeResults(1, 2);
        expect(Kind.COMMITTED_TWICE);
    }

    @Test
    void aCommitInDoubtMayBeRepeatedOnlyIfItsResultNeverComes() {
        confirm(1);
        UnitOfWork first = sendResult(receive(tx("a"), NEW, 1), 1);
        cut("a");
        leaveInDoubt(first);
        commit(sendResult(receive(tx("a"), MARKED, 1), 2));
        consumeResults(2);
        expect();

        consumeResults(1);
        expect(Kind.COMMITTED_TWICE);
    }

    @Test
    void aCommitInDoubtOfWhichOnlySomeSendsComeIsPartial() {
        leaveInDoubt(send(tx("p"), 1, 2));
        acknowledge("a", NEW, 1);
        expect(Kind.PARTIAL_TRANSACTION);
    }

    @Test
    void aCommitInDoubtThatConsumedButDidNotSendIsPartial() {
        confirm(1);
        leaveInDoubt(sendResult(receive(tx("a"), NEW, 1), 1));
        expect(Kind.LOST, Kind.PARTIAL_TRANSACTION);

        consumeResults(1);
        expect();
    }

    @Test
    void aCommitInDoubtOfWhichOnlySomeMessagesComeBackIsPartial() {
        source = UNGROUPED;
        confirm(1, 2);
        leaveInDoubt(receive(tx("a"), NEW, 1, 2));
        cut("a");
        expect();

        commit(receive(tx("b"), MARKED, 2));
        expect(Kind.LOST, Kind.PARTIAL_TRANSACTION);
    }

    @Test
    void aSuccessfulCommitThatLeavesAMessageOnTheBrokerIsPartial() {
        confirm(1, 2);
        commit(receive(tx("a"), NEW, 1, 2));
        history.leftOnBroker(source, message(2), "A consumer holds it.");
        expect(Kind.STALL, Kind.PARTIAL_TRANSACTION);
    }

    @Test
    void aCallMayFailOnlyBecauseOfAFault() {
        UnitOfWork work = tx("a");
        cut("a");
        history.failed(work, new Exception("in doubt"));
        expect();

        history.failed(tx("a"), new Exception("refused"));
        expect(Kind.FAILED_CALL);
    }

    private UnitOfWork tx(String client) {
        return new UnitOfWork(client, client, ++units, true);
    }

    private UnitOfWork plain(String client) {
        return new UnitOfWork(client, client, ++units, false);
    }

    private ProducedMessage message(int number) {
        return new ProducedMessage(source.destination(), "g", number, 2);
    }

    private UnitOfWork send(UnitOfWork work, int... numbers) {
        for (int number : numbers) {
            history.sending(work, message(number));
        }
        return work;
    }

    private void confirm(int... numbers) {
        commit(send(tx("p"), numbers));
    }

    private UnitOfWork receive(UnitOfWork work, boolean redelivered, int... numbers) {
        for (int number : numbers) {
            history.received(work, source, message(number).body(), redelivered);
        }
        return work;
    }

    private void acknowledge(String client, boolean redelivered, int... numbers) {
        for (int number : numbers) {
            leaveInDoubt(receive(plain(client), redelivered, number));
        }
    }

    private UnitOfWork sendResult(UnitOfWork work, int number) {
        history.sending(work, new ProducedMessage(RESULTS.destination(), "g", number, 2));
        return work;
    }

    private void consumeResults(int... numbers) {
        source = RESULTS;
        acknowledge("reader", NEW, numbers);
    }

    private void commit(UnitOfWork work) {
        history.asking(work);
        history.confirmed(work);
    }

    private void leaveInDoubt(UnitOfWork work) {
        history.asking(work);
        history.unanswered(work, "");
    }

    private void rollBack(UnitOfWork work) {
        history.rolledBack(work, "on purpose");
    }

    private void cut(String client) {
        history.disrupting("CUT of " + client, Set.of(client)).end();
    }

    private void expect(Kind... kinds) {
        assertThat(Checker.violations(history)).map(Violation::kind).containsExactly(kinds);
    }
}
