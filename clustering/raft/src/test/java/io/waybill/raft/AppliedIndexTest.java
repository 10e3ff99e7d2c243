package io.waybill.raft;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AppliedIndexTest {
    private static final long MB = 1 << 20;

    private final AppliedIndex marks = new AppliedIndex(AppliedPosition.start(0));

    @BeforeEach
    void storeTenEntriesOfAMegabyte() {
        for (int index = 0; index < 10; index++) {
            marks.note(new AppliedPosition(1, index, index), MB);
        }
    }

    @Test
    void theLogIsKeptForTheSlowestMember() {
        marks.release(3, 100 * MB, 100 * MB);
        assertThat(marks.released().index()).isEqualTo(2);
    }

    @Test
    void butNoMoreOfItThanIsAllowed() {
        marks.release(-1, 2 * MB, 100 * MB);
        assertThat(marks.released().index()).isEqualTo(6);
    }

    @Test
    void whatFollowsACopyIsKeptEvenIfEveryMemberHasIt() {
        marks.release(3, 100 * MB, 100 * MB);
        AppliedPosition copied = marks.holdFor("b");
        marks.note(new AppliedPosition(1, 10, 10), MB);
        marks.note(new AppliedPosition(1, 11, 11), MB);

        marks.release(11, 0, 100 * MB);

        assertThat(marks.released().index()).isEqualTo(copied.index() - 1);

        marks.endHoldIfMet("b", copied.index());
        marks.release(11, 0, 100 * MB);
        assertThat(marks.released().index()).isEqualTo(10);
    }

    @Test
    void newsThatComesLateMovesNothingBack() {
        marks.note(new AppliedPosition(1, 4, 4), MB);
        assertThat(marks.stored().index()).isEqualTo(9);
    }
}
