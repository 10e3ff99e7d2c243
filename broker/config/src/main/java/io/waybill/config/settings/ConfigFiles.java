package io.waybill.config.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;

import io.waybill.config.ConfigException;
import io.waybill.core.text.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Properties;

/** Reads a configuration file, or a file that one names. */
public final class ConfigFiles {

    private static final int MAX_BYTES = 2 << 20;

    private ConfigFiles() {}

    public static byte[] read(Path file) throws ConfigException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] content = in.readNBytes(MAX_BYTES + 1);
            if (content.length > MAX_BYTES) {
                throw new ConfigException(file + ": a configuration file may be at most " + Units.exactSize(MAX_BYTES));
            }
            return content;
        } catch (NoSuchFileException e) {
            throw new ConfigException(file + ": no such file");
        } catch (AccessDeniedException e) {
            throw new ConfigException(file + ": permission denied");
        } catch (IOException e) {
            throw new ConfigException(file + ": cannot be read: " + e.getMessage());
        }
    }

    /** Errors start with the line that names the file. */
    public static byte[] read(Path file, SourceLine namedAt) throws ConfigException {
        try {
            return read(file);
        } catch (ConfigException e) {
            throw namedAt.error(e.reason());
        }
    }

    /** The text without its byte order mark. The mark of UTF-16 also wins over the charset given. */
    public static String decode(byte[] content, Charset charset) {
        String start = HexFormat.of().formatHex(content, 0, Math.min(content.length, 3));
        int skipped = start.equals("efbbbf") ? 3 : 0;
        boolean utf16 = start.startsWith("feff") || start.startsWith("fffe");
        return new String(content, skipped, content.length - skipped, utf16 ? UTF_16 : charset);
    }

    /** In Latin-1, as ActiveMQ reads such files, so that a password stays the same. */
    public static Properties properties(Path file, SourceLine namedAt) throws ConfigException {
        String text = decode(read(file, namedAt), ISO_8859_1);
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(text));
        } catch (IOException | IllegalArgumentException e) {
            throw namedAt.error(file + ": cannot be read: " + e.getMessage());
        }
        return properties;
    }
}
