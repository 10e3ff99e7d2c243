package io.waybill.core.engine.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ReadyGroupsTest {

    @Test
    void theLowestRankIsFirstWhateverOrderGroupsComeAndGoIn() {
        var random = new Random(7);
        var ready = new ReadyGroups();
        var expected = new TreeMap<Long, Group>();
        List<Group> groups = LongStream.range(100, 150).mapToObj(Group::new).toList();
        for (long step = 0; step < 20_000; step++) {
            Group group = groups.get(random.nextInt(groups.size()));
            long rank = random.nextBoolean() ? step : step - random.nextInt(200);
            expected.values().remove(group);
            if (random.nextInt(3) == 0 || expected.containsKey(rank)) {
                ReadyGroups.withdraw(group);
            } else {
                ready.offer(group, rank);
                expected.put(rank, group);
            }

            assertThat(ready.first())
                    .isSameAs(expected.isEmpty() ? null : expected.firstEntry().getValue());
            assertThat(ready.size()).isEqualTo(expected.size());
        }
        assertThat(ready.copy()).containsExactlyInAnyOrderElementsOf(expected.values());
    }
}
