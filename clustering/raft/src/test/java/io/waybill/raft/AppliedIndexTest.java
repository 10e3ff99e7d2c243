package io.waybill.raft;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AppliedIndexTest {
    private static final long MB = 1 << 20;

    private final AppliedIndex appliedIndex = new AppliedIndex(AppliedPosition.start(0));

    @BeforeEach
    void storeTenEntriesOfAMegabyte() {
        for (int index = 0; index < 10; index++) {
            appliedIndex.note(new AppliedPosition(1, index, index), MB);
        }
    }

    @Test
    void theLogIsKeptForTheSlowestMember() {
        appliedIndex.release(3, 100 * MB, 100 * MB);
        assertThat(appliedIndex.released().index()).isEqualTo(2);
    }

    @Test
    void butNoMoreOfItThanIsAllowed() {
        appliedIndex.release(-1, 2 * MB, 100 * MB);
        assertThat(appliedIndex.released().index()).isEqualTo(6);
    }

    @Test
    void whatFollowsACopyIsKeptEvenIfEveryMemberHasIt() {
        appliedIndex.release(3, 100 * MB, 100 * MB);
        AppliedPosition copied = appliedIndex.holdFor("b");
        appliedIndex.note(new AppliedPosition(1, 10, 10), MB);
        appliedIndex.note(new AppliedPosition(1, 11, 11), MB);

        appliedIndex.release(11, 0, 100 * MB);

        assertThat(appliedIndex.released().index()).isEqualTo(copied.index() - 1);

        appliedIndex.endHoldIfMet("b", copied.index());
        appliedIndex.release(11, 0, 100 * MB);
        assertThat(appliedIndex.released().index()).isEqualTo(10);
    }

    @Test
    void newsThatComesLateMovesNothingBack() {
        appliedIndex.note(new AppliedPosition(1, 4, 4), MB);
        assertThat(appliedIndex.stored().index()).isEqualTo(9);
    }
}
