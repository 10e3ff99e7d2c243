package io.waybill.server.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** Takes a password from a person or a file. */
public final class Passwords {

    private static final int MAX_BYTES = 4096;
    private static final int STANDARD_INPUT = 0;

    private Passwords() {}

    /** Empty if there is nobody to ask. */
    public static Optional<Console> terminal() {
        return Terminal.isScreen(STANDARD_INPUT) ? Optional.ofNullable(System.console()) : Optional.empty();
    }

    public static String ask(Console terminal, String prompt) throws IOException {
        char[] typed = terminal.readPassword("%s: ", prompt);
        return checked(typed == null ? "" : new String(typed));
    }

    /** All of the input, less one final line break. */
    public static String read(InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw new IOException("a password may have at most " + MAX_BYTES + " bytes");
        }
        return checked(new String(bytes, UTF_8).replaceFirst("\\r?\\n\\z", ""));
    }

    private static String checked(String password) throws IOException {
        if (password.isEmpty() || password.chars().anyMatch(Character::isISOControl)) {
            throw new IOException("a password must be one line of text, and not empty");
        }
        return password;
    }
}
