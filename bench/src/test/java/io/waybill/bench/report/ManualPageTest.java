package io.waybill.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.bench.report.Metric.TimesPeer;
import io.waybill.bench.report.Metric.Unit;
import java.io.StringReader;
import java.util.List;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.xml.sax.InputSource;

class ManualPageTest {
    private static final Metric RATE = new Metric("rate", Unit.PER_SECOND, new TimesPeer(4));
    private static final ManualPage PAGE = new ManualPage(List.of(
            "Words stay.",
            "| Workload | Figure | Waybill | Classic | Ratio |",
            "|---|---|---|---|---|",
            "| a<b | rate | 2/s | 1/s | 2x |",
            "| other | rate | 3/s | 1/s | 3x |"));

    @Test
    void theLatestReportOfARowReplacesItAndTheRestStays() {
        ManualPage updated =
                PAGE.updatedFrom(List.of(report("a<b", 9, 1), report("a<b", 8_000, 2_000), report("new", 5, 1)));

        assertThat(updated.lines())
                .hasSameSizeAs(PAGE.lines())
                .startsWith("Words stay.")
                .contains("| a<b | rate | 8,000/s | 2,000/s | 4x |");
        assertThat(updated.rowsUnchangedFrom(PAGE)).containsExactly("other: rate");
    }

    @Test
    void aRunWithoutPeersNeitherReplacesAComparisonNorHasAChart() {
        List<String> alone = report("other", 7);

        assertThat(PAGE.updatedFrom(List.of(alone))).isEqualTo(PAGE);
        assertThat(Chart.of(alone, "Waybill")).isEmpty();
    }

    @Test
    void barsAreAsLongAsTheirFiguresAndAMissIsNamed() throws XPathExpressionException {
        String chart = Chart.of(report("a<b", 3_000, 1_500), "Waybill").orElseThrow();

        assertThat(query(chart, "//*[@class='subject']/@width div //*[@class='peer']/@width"))
                .isEqualTo("2");
        assertThat(query(chart, "//*[@class='title']")).isEqualTo("a<b: rate");
        assertThat(query(chart, "//*[@class='note']")).endsWith("2x, target 4x: not met");
    }

    @Test
    void aTableForWaybillAloneGetsItsMedian() {
        ManualPage page = new ManualPage(List.of("| Workload | Figure | Waybill |", "|---|---|---|", "| a | rate | |"));

        assertThat(page.updatedFrom(List.of(report("a", 1_200))).lines()).endsWith("| a | rate | 1,200/s |");
    }

    @Test
    void theChartOfThePageHasItsMediansAndNoTargets() throws XPathExpressionException {
        String chart = Chart.of(PAGE.lines(), "Waybill").orElseThrow();

        assertThat(query(chart, "//*[@class='subject']/@width div //*[@class='peer']/@width"))
                .isEqualTo("2");
        assertThat(query(chart, "//*[@class='note']")).endsWith("best peer 2x");
    }

    @Test
    void aFaultStaysOffThePageAndIsNamedToItsAuthor() {
        List<List<String>> reports = List.of(List.of(
                "| Workload | Figure | Waybill | Classic | Ratio |",
                "| other | rate | **4/s** (4) | **2/s** (2) **FAULT** `1 lost` | 2x |"));

        assertThat(PAGE.updatedFrom(reports).lines()).endsWith("| other | rate | 4/s | 2/s | 2x |");
        assertThat(ManualPage.faultsIn(reports)).singleElement().asString().contains("other", "Classic", "1 lost");
    }

    private static List<String> report(String workload, double... rates) {
        List<String> brokers = List.of("Waybill", "Classic").subList(0, rates.length);
        Results results = new Results();
        for (int i = 0; i < rates.length; i++) {
            results.add(workload, brokers.get(i), RATE, rates[i]);
        }
        return new MarkdownReport(results, brokers, "Waybill")
                .markdown(List.of())
                .lines()
                .toList();
    }

    private static String query(String svg, String path) throws XPathExpressionException {
        return XPathFactory.newInstance().newXPath().evaluate(path, new InputSource(new StringReader(svg)));
    }
}
