package io.waybill.bench.report;

import java.util.Locale;

/** One row of the report: a quantity, and what Waybill aims for in it. */
public record Metric(String name, Unit unit, Target target) {
    /** How a value is written, and which way is better. */
    public enum Unit {
        PER_SECOND("%,.0f", "/s", true),
        PERCENT("%,.0f", "%", true),
        MICROSECONDS("%,.1f", " µs", false),
        MILLISECONDS("%,.1f", " ms", false),
        SECONDS("%,.2f", " s", false),
        MEGABYTES("%,.0f", " MB", false),
        BYTES("%,.0f", " B", false),
        TIMES("%,.2f", "x", false),
        COUNT("%,.0f", "", false);

        private final String pattern;
        private final String suffix;
        final boolean higherIsBetter;

        Unit(String pattern, String suffix, boolean higherIsBetter) {
            this.pattern = pattern;
            this.suffix = suffix;
            this.higherIsBetter = higherIsBetter;
        }

        String number(double value) {
            return String.format(Locale.ROOT, pattern, value);
        }

        public String format(double value) {
            return number(value) + suffix;
        }

        /** How many times better {@code value} is than {@code other}. */
        double advantage(double value, double other) {
            return higherIsBetter ? value / other : other / value;
        }
    }

    /** What counts as good enough. */
    public sealed interface Target {}

    /** At least this many times better than the best peer. */
    public record TimesPeer(double ratio) implements Target {}

    /** This value or a better one. */
    public record Bound(double value) implements Target {}

    /** Compared with the peers, but not judged. */
    public record NoTarget() implements Target {}

    /** Helps to read the other metrics, in a table of its own. */
    public record Detail() implements Target {}
}
