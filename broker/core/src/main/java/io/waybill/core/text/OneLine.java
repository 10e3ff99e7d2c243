package io.waybill.core.text;

import java.util.HexFormat;

/** Keeps text from outside as text: it cannot start a new line, drive the terminal or reorder what is shown. */
public final class OneLine {

    /** Longer text is cut, so that a client cannot fill the log with one huge name. */
    public static final int MAX_CHARS = 8_000;

    private OneLine() {}

    public static String of(String text) {
        int kept = Math.min(text.length(), MAX_CHARS);
        StringBuilder line = new StringBuilder(kept);
        for (int i = 0; i < kept; i++) {
            char character = text.charAt(i);
            switch (character) {
                case '\n' -> line.append("\\n");
                case '\r' -> line.append("\\r");
                case '\t' -> line.append("\\t");
                default -> {
                    if (isInvisible(character)) {
                        line.append("\\u").append(HexFormat.of().toHexDigits(character));
                    } else {
                        line.append(character);
                    }
                }
            }
        }
        if (kept < text.length()) {
            line.append("... (").append(text.length() - kept).append(" more characters)");
        }
        return line.toString();
    }

    private static boolean isInvisible(char character) {
        return switch (Character.getType(character)) {
            case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR -> true;
            default -> false;
        };
    }
}
