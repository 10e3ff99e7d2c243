package io.waybill.core.home;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.HomeMap;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class HomeReportTest {
    private static HomeMap.Rule rule(String queues, String... homes) {
        return new HomeMap.Rule(DestinationPattern.parse(queues), List.of(homes));
    }

    private static HomeMap orders(String... homes) {
        return new HomeMap(List.of(rule(">", "central"), rule("orders", homes)));
    }

    private static HomeReport report(String broker, HomeMap first, HomeMap... later) {
        HomeHistory history = HomeHistory.settledOn(first);
        for (HomeMap map : later) {
            history = history.changedTo(map);
        }
        return new HomeReport(broker, 1, first, history, Leftovers.NONE, Map.of());
    }

    /** A group whose homes under these maps are those brokers. */
    private static long group(List<HomeMap> maps, String... homes) {
        return LongStream.range(10, 10_000)
                .filter(key -> maps.stream()
                        .map(map -> HomeChoice.among(map.homesOf("orders"), key))
                        .toList()
                        .equals(List.of(homes)))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void aHomeThatMissedAListLearnsOfItsHomesFromAnother() {
        HomeMap first = orders("a", "b");
        HomeMap missed = orders("b", "c");
        HomeMap last = orders("b", "d");
        long key = group(List.of(first, missed, last), "a", "c", "b");

        HomeReport b = report("b", first, last).withAnswer(report("a", first, missed, last));

        assertThat(b.obstacleTo("orders", key))
                .isEqualTo(new HomeReport.Obstacle(HomeReport.Obstacle.Kind.UNHEARD, "c"));
        assertThat(b.withAnswer(report("c", missed, last)).obstacleTo("orders", key))
                .isNull();
    }

    @Test
    void aNewHomeWaitsOnlyForTheHomeThatAGroupComesFrom() {
        HomeMap before = orders("a", "b");
        HomeMap after = orders("a", "b", "c");

        HomeReport c = report("c", HomeMap.NONE, after).withAnswer(report("a", before, after));

        assertThat(c.obstacleTo("orders", group(List.of(before, after), "a", "c")))
                .isNull();
        assertThat(c.obstacleTo("orders", group(List.of(before, after), "b", "c"))
                        .broker())
                .isEqualTo("b");
    }

    @Test
    void aBroaderRuleThatIsOverriddenHasNoPartInAHandover() {
        HomeReport a = report("a", orders("a", "b"), orders("a", "c"));

        assertThat(a.obstaclesToEnding(a.handovers().get(0)))
                .extracting(HomeReport.Obstacle::broker)
                .containsExactly("b", "c");
        assertThat(report("shop", orders("a", "b"), orders("a", "c")).handovers())
                .isEmpty();
    }

    @Test
    void aReportIsReadBackWholeAndACutOneIsRefused() {
        HomeReport uncounted = new HomeReport("z:1é", 9, HomeMap.NONE, HomeHistory.NONE.without("x"), null, Map.of());
        HomeReport whole = report("a", orders("a", "b"), orders())
                .with(new Leftovers(52, Set.of(1L, -5L)))
                .withAnswer(uncounted);
        byte[] bytes = HomeFormat.encode(whole);

        assertThat(HomeFormat.report(bytes)).isEqualTo(whole);
        for (int length = 0; length < bytes.length; length++) {
            byte[] cut = Arrays.copyOf(bytes, length);
            assertThatThrownBy(() -> HomeFormat.report(cut)).isInstanceOf(IllegalArgumentException.class);
        }
    }

    @Test
    void aStoredHistoryKeepsItsMeaning() {
        assertThat(HomeFormat.history("1:16:orders1:21:a1:b1:11:01:11:c".getBytes(UTF_8)))
                .isEqualTo(new HomeHistory(
                        new HomeMap(List.of(rule("orders", "a", "b"))), List.of(HomeMap.NONE), Set.of("c")));
    }

    @Test
    void aHomeThatWasGivenUpIsAskedAgainOnceItIsListedAgain() {
        var queues = DestinationPattern.parse("orders");
        var both = new HomeMap(List.of(new HomeMap.Rule(queues, List.of("east", "west"))));
        var alone = new HomeMap(List.of(new HomeMap.Rule(queues, List.of("east"))));

        HomeHistory history = HomeHistory.settledOn(both).changedTo(alone).without("west");

        assertThat(history.changedTo(both).lost()).isEmpty();
    }
}
