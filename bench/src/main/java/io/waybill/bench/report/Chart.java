package io.waybill.bench.report;

import java.util.Formatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Draws a report as SVG: a panel of bars, on a scale of its own from zero, for each comparison with the peers. */
public final class Chart {
    private static final int COLUMNS = 2;
    private static final int MARGIN = 20;
    private static final int PANEL_WIDTH = 400;
    private static final int PANEL_HEIGHT = 112;
    private static final int GUTTER = 30;
    private static final int NAME_WIDTH = 58;
    private static final int VALUE_WIDTH = 76;
    private static final int FIRST_BAR_TOP = 38;
    private static final int BAR_PITCH = 19;
    private static final int BAR_HEIGHT = 14;

    /** It brings its own background, so it is readable also where a page's theme is not the system's. */
    private static final String STYLE = """
            <style>
              text { font: 12px system-ui, Helvetica, Arial, sans-serif; fill: #1f2328 }
              .title { font-size: 13px; font-weight: 600 }
              .note { fill: #59636e }
              .paper { fill: #ffffff }
              .subject { fill: #0b62d6 }
              .peer { fill: #9aa4af }
              @media (prefers-color-scheme: dark) {
                text { fill: #e6edf3 }
                .note { fill: #9da7b3 }
                .paper { fill: #0d1117 }
                .subject { fill: #58a6ff }
                .peer { fill: #626c78 }
              }
            </style>
            """;

    private final Formatter svg = new Formatter(Locale.ROOT);
    private final String subject;

    private Chart(String subject) {
        this.subject = subject;
    }

    /** Empty if no row has a ratio to a peer. In a table with targets, only rows with a target for the ratio count. */
    public static Optional<String> of(List<String> markdown, String subject) {
        List<ReportRow> rows = ReportRow.allIn(markdown).stream()
                .filter(row -> !row.cell(ReportRow.RATIO).isEmpty()
                        && (!row.cells().containsKey(ReportRow.TARGET)
                                || row.cell(ReportRow.TARGET).endsWith("x")))
                .toList();
        return rows.isEmpty() ? Optional.empty() : Optional.of(new Chart(subject).draw(rows));
    }

    private String draw(List<ReportRow> rows) {
        int width = 2 * MARGIN + COLUMNS * (PANEL_WIDTH + GUTTER) - GUTTER;
        int height = MARGIN + (rows.size() + COLUMNS - 1) / COLUMNS * PANEL_HEIGHT;
        svg.format("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\"", width, height);
        svg.format(" viewBox=\"0 0 %d %d\" role=\"img\">\n", width, height);
        svg.format("<title>%s beside its peers, one panel for each workload</title>\n", escape(subject));
        svg.format("%s", STYLE);
        svg.format("<rect class=\"paper\" width=\"%d\" height=\"%d\" rx=\"6\"/>\n", width, height);
        for (int number = 0; number < rows.size(); number++) {
            int left = MARGIN + number % COLUMNS * (PANEL_WIDTH + GUTTER);
            svg.format("<g transform=\"translate(%d %d)\">\n", left, MARGIN + number / COLUMNS * PANEL_HEIGHT);
            drawPanel(rows.get(number));
            svg.format("</g>\n");
        }
        return svg.format("</svg>\n").toString();
    }

    private void drawPanel(ReportRow row) {
        List<ReportRow.Median> medians = row.brokers().stream()
                .flatMap(each -> row.median(each).stream())
                .toList();
        double longest =
                medians.stream().mapToDouble(ReportRow.Median::value).max().orElse(0);
        boolean isRate = medians.stream().anyMatch(median -> median.text().endsWith("/s"));
        svg.format("<text class=\"title\" y=\"12\">%s</text>\n", escape(row.title()));
        svg.format(
                "<text class=\"note\" y=\"29\">%s is better. Ratio to the best peer %s%s</text>\n",
                isRate ? "Longer" : "Shorter", escape(row.cell(ReportRow.RATIO)), escape(verdict(row)));
        int top = FIRST_BAR_TOP;
        for (String broker : row.brokers()) {
            Optional<ReportRow.Median> median = row.median(broker);
            if (median.isPresent()) {
                drawBar(broker, median.get(), longest, top);
                top += BAR_PITCH;
            }
        }
    }

    private static String verdict(ReportRow row) {
        String target = row.cell(ReportRow.TARGET);
        return target.isEmpty()
                ? ""
                : ", target " + target + (row.cell(ReportRow.MET).equals("yes") ? "" : ": not met");
    }

    private void drawBar(String broker, ReportRow.Median median, double longest, int top) {
        long length = Math.max(1, Math.round((PANEL_WIDTH - NAME_WIDTH - VALUE_WIDTH) * median.value() / longest));
        int baseline = top + BAR_HEIGHT - 3;
        svg.format("<text y=\"%d\">%s</text>", baseline, escape(broker));
        svg.format(
                "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>",
                broker.equals(subject) ? "subject" : "peer", NAME_WIDTH, top, length, BAR_HEIGHT);
        svg.format("<text x=\"%d\" y=\"%d\">%s</text>\n", NAME_WIDTH + length + 6, baseline, escape(median.text()));
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }
}
