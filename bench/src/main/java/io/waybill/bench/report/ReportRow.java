package io.waybill.bench.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A row of a report's table, read back from the Markdown.
 *
 * @param line its place in the text, from 0
 * @param cells by the heading of their column, from left to right
 */
record ReportRow(int line, Map<String, String> cells) {
    static final String WORKLOAD = "Workload";
    static final String FIGURE = "Figure";
    static final String RATIO = "Ratio";
    static final String TARGET = "Target";
    static final String MET = "Met";
    static final String FAULT = "**FAULT**";

    /** A report has it in bold, before the rounds. The manual has it alone. */
    private static final Pattern MEDIAN = Pattern.compile("^(?:\\*\\*)?((-?\\d[\\d,.]*)[^*]*)");

    /** A broker's median, as a number and as it was written, with its unit. */
    record Median(double value, String text) {}

    /** The rows of every table that starts with the columns of a report. */
    static List<ReportRow> allIn(List<String> lines) {
        List<ReportRow> rows = new ArrayList<>();
        List<String> headings = List.of();
        for (int number = 0; number < lines.size(); number++) {
            List<String> cells = split(lines.get(number));
            if (cells.size() > 2 && cells.subList(0, 2).equals(List.of(WORKLOAD, FIGURE))) {
                headings = cells;
            } else if (cells.isEmpty() || cells.size() != headings.size()) {
                headings = List.of();
            } else if (!cells.get(0).startsWith("---")) {
                Map<String, String> byHeading = new LinkedHashMap<>();
                for (int column = 0; column < cells.size(); column++) {
                    byHeading.put(headings.get(column), cells.get(column));
                }
                rows.add(new ReportRow(number, byHeading));
            }
        }
        return rows;
    }

    static String markdown(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |";
    }

    String cell(String heading) {
        return cells.getOrDefault(heading, "");
    }

    String title() {
        return cell(WORKLOAD) + ": " + cell(FIGURE);
    }

    List<String> brokers() {
        return cells.keySet().stream()
                .filter(heading ->
                        !List.of(WORKLOAD, FIGURE, RATIO, TARGET, MET).contains(heading))
                .toList();
    }

    /** The cell as the manual shows it: of a broker's figures, only the median. */
    String summary(String heading) {
        return brokers().contains(heading) ? median(heading).map(Median::text).orElse("") : cell(heading);
    }

    Optional<Median> median(String broker) {
        Matcher matcher = MEDIAN.matcher(cell(broker));
        return matcher.find()
                ? Optional.of(new Median(Double.parseDouble(matcher.group(2).replace(",", "")), matcher.group(1)))
                : Optional.empty();
    }

    private static List<String> split(String line) {
        if (line.length() < 2 || !line.startsWith("|") || !line.endsWith("|")) {
            return List.of();
        }
        return Stream.of(line.substring(1, line.length() - 1).split("\\|", -1))
                .map(String::strip)
                .toList();
    }
}
