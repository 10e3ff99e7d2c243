package io.waybill.stomp.codec;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The versions of STOMP, and how each spells a header. */
public enum StompVersion {
    V1_0("1.0"),
    V1_1("1.1"),
    V1_2("1.2");

    static final String ALL = "1.0,1.1,1.2";

    private final String number;

    StompVersion(String number) {
        this.number = number;
    }

    /** The newest of those in an {@code accept-version} header, or null if none is known. */
    static @Nullable StompVersion negotiate(@Nullable String accepted) {
        if (accepted == null || accepted.isBlank()) {
            return V1_0;
        }
        List<String> numbers =
                Arrays.stream(accepted.split(",", -1)).map(String::trim).toList();
        return Arrays.stream(values())
                .filter(version -> numbers.contains(version.number))
                .reduce((older, newer) -> newer)
                .orElse(null);
    }

    /**
     * A backslash that starts no escape stands for itself, because ActiveMQ Classic lets clients get away with that.
     */
    String unescape(String text) {
        if (this == V1_0 || text.indexOf('\\') < 0) {
            return text;
        }
        var plain = new StringBuilder(text.length());
        int at = 0;
        while (at < text.length()) {
            char c = text.charAt(at++);
            char escaped = c == '\\' && at < text.length() ? escapedBy(text.charAt(at)) : 0;
            if (escaped == 0) {
                plain.append(c);
            } else {
                plain.append(escaped);
                at++;
            }
        }
        return plain.toString();
    }

    private char escapedBy(char letter) {
        return switch (letter) {
            case 'n' -> '\n';
            case 'c' -> ':';
            case '\\' -> '\\';
            case 'r' -> this == V1_2 ? '\r' : '\0';
            default -> '\0';
        };
    }

    /**
     * 1.0 has no escapes, and no version has one for NUL. What would break the frame is replaced all the same: the
     * client then sees a changed header, where it would otherwise see forged ones.
     */
    String escape(String text, boolean isName) {
        StringBuilder escaped = null;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            String replacement = switch (c) {
                case '\n' -> "\\n";
                case '\r' -> this == V1_1 ? null : "\\r";
                case ':' -> this == V1_0 && !isName ? null : "\\c";
                case '\\' -> this == V1_0 ? null : "\\\\";
                case '\0' -> "\uFFFD";
                default -> null;
            };
            if (replacement != null && escaped == null) {
                escaped = new StringBuilder(text.length() + 16).append(text, 0, i);
            }
            if (escaped != null && replacement != null) {
                escaped.append(replacement);
            } else if (escaped != null) {
                escaped.append(c);
            }
        }
        return escaped == null ? text : escaped.toString();
    }

    @Override
    public String toString() {
        return number;
    }
}
