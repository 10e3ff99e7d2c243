package io.waybill.core.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SequenceSetTest {

    @ParameterizedTest
    @ValueSource(ints = {4, 30, 400})
    void itAgreesWithAPlainSetAfterEveryAdditionAndRestore(int range) {
        SplittableRandom random = new SplittableRandom(range);
        SequenceSet set = new SequenceSet();
        BitSet model = new BitSet();
        for (int additions = 0; additions < 4 * range; additions++) {
            int number = random.nextInt(range);
            set.add(number);
            model.set(number);
            if (random.nextInt(10) == 0) {
                set = new SequenceSet(set.bounds());
            }

            assertThat(LongStream.rangeClosed(-1, range).filter(set::contains).toArray())
                    .isEqualTo(model.stream().asLongStream().toArray());
            long runs = model.stream().filter(each -> !model.get(each + 1)).count();
            assertThat(set.bounds()).hasSize(2 * (int) runs);
        }
    }

    @Test
    void pastItsLimitItForgetsTheLowestRunsAndNeverInventsANumber() {
        int forgotten = 10;
        SequenceSet set = new SequenceSet();
        long[] evens = LongStream.range(0, SequenceSet.MAX_RUNS + forgotten)
                .map(i -> 2 * i)
                .toArray();
        LongStream.of(evens).forEach(set::add);

        assertThat(LongStream.range(0, 3L * evens.length).filter(set::contains).toArray())
                .isEqualTo(LongStream.of(evens).skip(forgotten).toArray());
    }
}
