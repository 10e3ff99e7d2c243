package io.waybill.compatibility.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.compatibility.history.Violation.Kind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CheckerTest {
    private static final String QUEUE = "orders";
    private static final String TOPIC = "topic://prices";
    private static final boolean MARKED = true;
    private static final boolean NEW = false;

    private final History history = new History();

    @BeforeEach
    void declareInboxes() {
        history.owe(QUEUE, QUEUE);
        history.owe(TOPIC, "left");
        history.owe(TOPIC, "right");
    }

    @Test
    void markedRepeatsAndAbsentSendsInDoubtBreakNoPromise() {
        send(new Attempt().confirmed(), 1, 2);
        send(new Attempt(), 3, 4);
        send(new Attempt().abandoned(), 5);
        send(new Attempt(), 6);
        receive("a", NEW, new Attempt(), 1, 2);
        receive("b", MARKED, new Attempt().abandoned(), 1, 2);
        receive("b", MARKED, new Attempt().confirmed(), 1, 2, 6);

        expect();
    }

    @Test
    void aConfirmedMessageThatNeverComesIsLost() {
        send(new Attempt().confirmed(), 1, 2, 3);
        receive("a", NEW, new Attempt(), 1, 3);

        expect(Kind.LOST);
        assertThatThrownBy(() -> Checker.check(history)).hasMessageContainingAll("1 LOST", "orders/g#2 was CONFIRMED");
    }

    @Test
    void aMessageThatDoesNotReturnAfterARollbackIsLost() {
        send(new Attempt().confirmed(), 1);
        receive("a", NEW, new Attempt().abandoned(), 1);

        expect(Kind.LOST);
    }

    @Test
    void aTopicsMessageIsOwedToEverySubscription() {
        Letter letter = new Letter(TOPIC, "g", 1);
        history.sending(letter, new Attempt().confirmed());
        history.received("left", "left", letter, NEW, true, new Attempt());
        expect(Kind.LOST);

        history.received("right", "right", letter, NEW, true, new Attempt());
        expect();
    }

    @Test
    void aMessageThatNobodySentIsUnsent() {
        receive("a", NEW, new Attempt(), 1);

        expect(Kind.UNSENT);
    }

    @Test
    void aMessageThatItsProducerRolledBackIsUnsent() {
        send(new Attempt().abandoned(), 1);
        receive("a", NEW, new Attempt(), 1);

        expect(Kind.UNSENT);
    }

    @Test
    void aMessageInAnotherInboxIsUnsent() {
        send(new Attempt(), 1);
        history.received("left", "left", letter(1), NEW, true, new Attempt());

        expect(Kind.UNSENT);
    }

    @Test
    void aDamagedBodyIsUnsent() {
        send(new Attempt().confirmed(), 1);
        history.received(QUEUE, "a", letter(1), NEW, false, new Attempt());

        expect(Kind.UNSENT);
    }

    @Test
    void aMessageThatOvertakesAnotherOfItsGroupIsOutOfOrderEvenIfMarked() {
        send(new Attempt().confirmed(), 1, 2);
        receive("a", MARKED, new Attempt(), 2);
        receive("b", MARKED, new Attempt(), 1);

        expect(Kind.OUT_OF_ORDER);
    }

    @Test
    void repeatsThatAreCommittedInAnotherOrderAreOutOfOrder() {
        send(new Attempt().confirmed(), 1, 2);
        receive("a", NEW, new Attempt().abandoned(), 1, 2);
        receive("a", MARKED, new Attempt().confirmed(), 2, 1);

        expect(Kind.OUT_OF_ORDER);
    }

    @Test
    void groupsHaveNoOrderAmongThemselves() {
        Letter other = new Letter(QUEUE, "other", 1);
        history.sending(other, new Attempt().confirmed());
        send(new Attempt().confirmed(), 2);
        receive("a", NEW, new Attempt(), 2);
        history.received(QUEUE, "a", other, NEW, true, new Attempt());

        expect();
    }

    @Test
    void aMessageThatComesAsNewToTwoConsumersIsAnUnmarkedRepeat() {
        send(new Attempt().confirmed(), 1);
        receive("a", NEW, new Attempt(), 1);
        receive("b", NEW, new Attempt(), 1);

        expect(Kind.UNMARKED_REPEAT);
    }

    @Test
    void aConsumerNeverGetsAsNewWhatItHasHad() {
        send(new Attempt().confirmed(), 1);
        receive("a", MARKED, new Attempt(), 1);
        receive("a", NEW, new Attempt(), 1);

        expect(Kind.UNMARKED_REPEAT);
    }

    @Test
    void theFirstDeliveryMayBeSeenLateByAnotherConsumer() {
        send(new Attempt().confirmed(), 1);
        receive("a", MARKED, new Attempt(), 1);
        receive("b", NEW, new Attempt(), 1);

        expect();
    }

    @Test
    void twoConfirmedCommitsOfOneMessageConsumeItTwice() {
        send(new Attempt().confirmed(), 1);
        receive("a", NEW, new Attempt().confirmed(), 1);
        receive("a", MARKED, new Attempt().confirmed(), 1);

        expect(Kind.CONSUMED_TWICE);
    }

    @Test
    void aTransactionInDoubtOfWhichAPartComesIsTorn() {
        send(new Attempt(), 1, 2);
        receive("a", NEW, new Attempt(), 1);

        expect(Kind.TORN_TRANSACTION);
    }

    private void send(Attempt attempt, int... numbers) {
        for (int number : numbers) {
            history.sending(letter(number), attempt);
        }
    }

    private void receive(String consumer, boolean redelivered, Attempt settlement, int... numbers) {
        for (int number : numbers) {
            history.received(QUEUE, consumer, letter(number), redelivered, true, settlement);
        }
    }

    private static Letter letter(int number) {
        return new Letter(QUEUE, "g", number);
    }

    private void expect(Kind... kinds) {
        assertThat(Checker.violations(history)).map(Violation::kind).containsExactly(kinds);
    }
}
