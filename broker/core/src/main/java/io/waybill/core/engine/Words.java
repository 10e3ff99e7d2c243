package io.waybill.core.engine;

/** Counts, times and sizes as a sentence wants them. */
final class Words {

    private static final long SECOND_MS = 1000;
    private static final long MINUTE_MS = 60 * SECOND_MS;
    private static final long HOUR_MS = 60 * MINUTE_MS;
    private static final long KB = 1024;

    private Words() {}

    static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    static String times(int count) {
        return count == 1 ? "once" : count == 2 ? "twice" : count + " times";
    }

    static String duration(long ms) {
        long span = Math.max(0, ms);
        if (span < 10 * SECOND_MS) {
            return span / SECOND_MS + "." + span % SECOND_MS / 100 + " s";
        }
        if (span < 2 * MINUTE_MS) {
            return span / SECOND_MS + " s";
        }
        return span < 2 * HOUR_MS ? span / MINUTE_MS + " min" : span / HOUR_MS + " h";
    }

    static String size(long bytes) {
        return bytes < 10 * KB * KB ? (bytes + KB - 1) / KB + " KB" : bytes / (KB * KB) + " MB";
    }
}
