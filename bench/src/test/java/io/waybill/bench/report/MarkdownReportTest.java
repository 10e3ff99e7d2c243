package io.waybill.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.bench.report.Metric.TimesPeer;
import io.waybill.bench.report.Metric.Unit;
import java.util.List;
import org.junit.jupiter.api.Test;

class MarkdownReportTest {
    private static final Metric RATE = new Metric("rate", Unit.PER_SECOND, new TimesPeer(4));
    private static final Metric DELAY = new Metric("delay", Unit.SECONDS, new TimesPeer(2));

    private final Results results = new Results();

    @Test
    void theMedianIsComparedWithTheFasterPeer() {
        add("Waybill", RATE, 900, 100, 400);
        add("Classic", RATE, 50);
        add("Artemis", RATE, 100);

        assertThat(markdown()).contains("**400/s** (900; 100; 400)").contains("| 4x | 4x | yes |");
    }

    @Test
    void aTimeIsComparedWithTheShorterOneAndANearMissIsAMiss() {
        add("Waybill", DELAY, 1);
        add("Classic", DELAY, 1.999);
        add("Artemis", DELAY, 5);

        assertThat(markdown()).contains("| 1.99x | 2x | **no** |");
    }

    @Test
    void noSpeedMeetsATargetAfterAFault() {
        add("Waybill", RATE, 1_000);
        add("Classic", RATE, 10);
        results.addFault("load", "Waybill", "1 lost");

        assertThat(markdown()).contains("**FAULT** `1 lost`").contains("| 100x | 4x | **no** |");
    }

    private void add(String broker, Metric metric, double... rounds) {
        for (double value : rounds) {
            results.add("load", broker, metric, value);
        }
    }

    private String markdown() {
        return new MarkdownReport(results, List.of("Waybill", "Classic", "Artemis"), "Waybill").markdown(List.of());
    }
}
