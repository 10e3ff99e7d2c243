package io.waybill.config.yaml;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Finds the key that someone most likely meant. */
final class KeySuggestions {

    private static final int MAX_TYPOS = 2;

    private KeySuggestions() {}

    static String advice(String typed, List<String> keys) {
        String word = typed.toLowerCase(Locale.ROOT);
        String nearest = keys.stream()
                .min(Comparator.comparingInt(key -> editDistance(word, key)))
                .orElseThrow();
        if (editDistance(word, nearest) > MAX_TYPOS) {
            return "the nearest is '" + nearest + "', and the keys here are " + String.join(", ", keys);
        }
        return "did you mean '" + nearest + "'?";
    }

    /** Levenshtein's distance, keeping one row of the table. */
    private static int editDistance(String from, String to) {
        int[] row = new int[to.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
