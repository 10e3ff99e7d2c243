package io.waybill.compatibility.load;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** The checker finds each kind of broken promise. */
class HistoryTest {

    private final History history = new History();
    private final Work sending = new Work("sending");
    private final Work taking = new Work("taking");
    private final Work later = new Work("later");

    @Test
    void aLostMessage() {
        confirmed(Lane.STICKY, 1);
        expect("was lost", history::checkComplete);
    }

    @Test
    void aMessageThatIsLostAfterARollback() {
        deliver(confirmed(Lane.STICKY, 1)[0], taking);
        history.undoing(taking);
        expect("was lost", history::checkComplete);
    }

    @Test
    void aMessageThatNobodySentOrThatHasChanged() {
        Letter letter = confirmed(Lane.STICKY, 1)[0];
        expect("never sent", () -> history.delivered(taking, Lane.STICKY, "g#2 bb", false));
        expect("another body", () -> history.delivered(taking, Lane.STICKY, letter.text() + "x", false));
    }

    @Test
    void aMessageOfAnOpenOrRolledBackTransaction() {
        Letter letter = history.write(sending, Lane.STICKY, "g", 2);
        expect("never committed", () -> deliver(letter, taking));
        history.undoing(sending);
        expect("never committed", () -> deliver(letter, taking));
    }

    @Test
    void halfATransaction() {
        Letter first = history.write(sending, Lane.STICKY, "g", 2);
        history.write(sending, Lane.STICKY, "g", 2);
        history.asking(sending);
        deliver(first, taking);
        history.done(taking);
        expect("in part", history::checkComplete);
    }

    @Test
    void aMessageThatOvertakesAnother() {
        Letter[] letters = confirmed(Lane.STICKY, 2);
        expect("overtook", () -> deliver(letters[1], taking));
    }

    @Test
    void aGroupAtTwoConsumers() {
        Letter[] letters = confirmed(Lane.STICKY, 2);
        deliver(letters[0], taking);
        expect("overtook", () -> deliver(letters[1], later));
        expect("while a consumer held it", () -> deliver(letters[0], later));
    }

    @Test
    void aStrictGroupThatGoesBack() {
        Letter[] letters = confirmed(Lane.STRICT, 2);
        deliver(letters[0], taking);
        history.asking(taking);
        deliver(letters[1], later);
        expect("came after number 2", () -> deliver(letters[0], new Work("last")));
    }

    @Test
    void anUnmarkedRepeatAndAnAcknowledgementThatComesUndone() {
        Letter letter = confirmed(Lane.STICKY, 1)[0];
        deliver(letter, taking);
        history.asking(taking);
        expect("unmarked", () -> history.delivered(later, Lane.STICKY, letter.text(), false));
        history.done(taking);
        expect("after a confirmed acknowledgement", () -> deliver(letter, later));
    }

    private Letter[] confirmed(Lane lane, int count) {
        for (int i = 0; i < count; i++) {
            history.write(sending, lane, "g", 2);
        }
        history.done(sending);
        return sending.sent.toArray(Letter[]::new);
    }

    private void deliver(Letter letter, Work work) {
        history.delivered(work, letter.lane, letter.text(), true);
    }

    private static void expect(String violation, ThrowingCallable step) {
        assertThatThrownBy(step).isInstanceOf(AssertionError.class).hasMessageContaining(violation);
    }
}
