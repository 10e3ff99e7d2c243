package io.waybill.config.settings;

import io.waybill.config.ConfigException;
import java.nio.file.Path;

/** A line of a configuration file, counted from 1. */
public record SourceLine(Path file, int line) {

    public ConfigException error(String cause) {
        return new ConfigException(toString(), cause);
    }

    /** The absolute path of the folder that holds the file. */
    public Path folder() {
        return file.toAbsolutePath().resolve("..").normalize();
    }

    @Override
    public String toString() {
        return file + ":" + line;
    }
}
