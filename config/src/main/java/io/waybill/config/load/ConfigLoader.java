package io.waybill.config.load;

import io.waybill.config.BrokerConfig;
import io.waybill.config.ConfigException;
import io.waybill.config.Flags;
import io.waybill.config.settings.Settings;
import io.waybill.config.xml.ActiveMqXml;
import io.waybill.config.yaml.WaybillYaml;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Merges defaults, files and flags, in that order. A parser's classes load only when a file needs them. */
public final class ConfigLoader {

    private static final int MAX_FILE_BYTES = 2 << 20;

    /** A configuration's text. The file names it in messages, and relative paths in it start at that file's folder. */
    public record Source(Path file, byte[] content) {

        public static Source of(Path file) throws ConfigException {
            return new Source(file, read(file));
        }
    }

    private ConfigLoader() {}

    public static BrokerConfig load(List<Path> files, Flags flags) throws ConfigException {
        List<Source> sources = new ArrayList<>();
        for (Path file : files) {
            sources.add(Source.of(file));
        }
        return load(new Settings(), sources, flags);
    }

    /** Writes the sources over these settings, which stand in for the defaults. */
    public static BrokerConfig load(Settings settings, List<Source> sources, Flags flags) throws ConfigException {
        for (Source source : sources) {
            Path file = source.file();
            byte[] content = source.content();
            if (file.toString().endsWith(".xml") || startsWithTag(content)) {
                ActiveMqXml.read(file, content, flags, settings);
            } else {
                WaybillYaml.read(file, content, settings);
            }
        }
        return settings.finish(flags);
    }

    private static byte[] read(Path file) throws ConfigException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] content = in.readNBytes(MAX_FILE_BYTES + 1);
            if (content.length > MAX_FILE_BYTES) {
                throw new ConfigException(
                        file + ": a configuration file may be at most " + (MAX_FILE_BYTES >> 20) + "mb");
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

    /** Looks at the first visible ASCII character, which passes over byte order marks and the zeros of UTF-16. */
    private static boolean startsWithTag(byte[] content) {
        for (byte each : content) {
            if (each > ' ') {
                return each == '<';
            }
        }
        return false;
    }
}
