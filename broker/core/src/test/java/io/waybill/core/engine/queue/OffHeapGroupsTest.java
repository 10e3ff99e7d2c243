package io.waybill.core.engine.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Each structure against the JDK's own, through a seeded run of changes. */
class OffHeapGroupsTest {

    private final SplittableRandom random = new SplittableRandom(1);

    @Test
    void aPositionSetIsASortedSet() {
        PositionSet set = new PositionSet();
        TreeSet<Long> model = new TreeSet<>();
        for (int step = 0; step < 50_000; step++) {
            long position = random.nextLong(5000) | (random.nextLong(2) << 56);
            if (random.nextInt(50_000) > step && model.add(position)) {
                set.add(position);
            } else {
                assertThat(set.remove(position)).isEqualTo(model.remove(position));
            }
            long from = random.nextLong(5000);
            assertThat(set.firstFrom(from)).isEqualTo(Objects.requireNonNullElse(model.ceiling(from), Entries.NONE));
        }
        assertThat(set.size()).isEqualTo(model.size());
    }

    @Test
    void dormantGroupsAreAMapAsTheyGrowAndShrinkToNothing() {
        var groups = new DormantGroups(new BrokerState(ByteBuffer::allocate).slab());
        List<Long> keys = new ArrayList<>();
        for (int step = 0; step < 60_000; step++) {
            boolean grows = step % 30_000 < 10_000;
            if (keys.isEmpty() || random.nextInt(10) < (grows ? 9 : 1)) {
                Group group = new Group(Entry.groupKey("order-" + step));
                group.head = ~group.key;
                assertThat(groups.find(group.key)).isNull();
                groups.add(group);
                keys.add(group.key);
            } else {
                Collections.swap(keys, random.nextInt(keys.size()), keys.size() - 1);
                long key = keys.remove(keys.size() - 1);
                assertThat(groups.find(key).head).isEqualTo(~key);
                groups.remove(key);
                assertThat(groups.find(key)).isNull();
            }
            assertThat(groups.size()).isEqualTo(keys.size());
        }
    }
}
