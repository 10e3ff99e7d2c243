package io.waybill.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rules that depend on time. What they do for real clients is tested through the protocols. */
class InboundBudgetTest {

    private static final int MB = 1 << 20;

    private final List<Runnable> untilLogged = new ArrayList<>();
    private final List<Runnable> untilPeriodEnds = new ArrayList<>();
    private final InboundBudget budget = new InboundBudget(8 * MB, untilLogged::add, untilPeriodEnds::add);

    private final class Frame implements InboundBudget.Reader {
        final InboundBudget.Claim claim = budget.claim(this);
        boolean reading;
        boolean evicted;

        Frame(int megabytes) {
            growTo(megabytes);
        }

        void growTo(int megabytes) {
            claim.growTo((long) megabytes * MB);
            wake();
        }

        @Override
        public void wake() {
            reading = claim.mayRead(true);
        }

        @Override
        public void evict(String reason) {
            evicted = true;
            claim.abandon();
        }
    }

    @Test
    void aFrameBeyondTheBudgetLeavesItToTheOthers() {
        Frame huge = new Frame(100);

        assertThat(huge.reading).isTrue();
        assertThat(new Frame(7).reading).isTrue();
        assertThat(new Frame(2).reading).isFalse();
    }

    @Test
    void roomIsFreeOnlyOnceTheFrameIsOnDisk() {
        Frame first = new Frame(100);
        Frame second = new Frame(9);

        first.claim.complete();
        runAll(untilPeriodEnds);
        assertThat(second.reading).isFalse();
        assertThat(first.evicted).isFalse();

        runAll(untilLogged);
        assertThat(second.reading).isTrue();
    }

    @Test
    void aStalledFinisherIsEvictedOnlyWhenAnotherWaits() {
        Frame slow = new Frame(9);
        runAll(untilPeriodEnds);
        Frame waiting = new Frame(9);
        slow.growTo(10);
        runAll(untilPeriodEnds);
        assertThat(slow.evicted).isFalse();

        runAll(untilPeriodEnds);

        assertThat(slow.evicted).isTrue();
        assertThat(waiting.reading).isTrue();
    }

    @Test
    void onlyTheFinisherIsReadWhileItsConnectionIsHeldBack() {
        assertThat(new Frame(9).claim.mayRead(false)).isTrue();
        assertThat(new Frame(1).claim.mayRead(false)).isFalse();
    }

    private static void runAll(List<Runnable> tasks) {
        List<Runnable> due = List.copyOf(tasks);
        tasks.clear();
        due.forEach(Runnable::run);
    }
}
