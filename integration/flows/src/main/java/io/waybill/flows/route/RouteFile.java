package io.waybill.flows.route;

import io.waybill.config.ConfigException;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A route file as it was at one moment.
 *
 * @param user whose rights its flows have
 */
public record RouteFile(Path path, byte[] content, @Nullable String user) {

    public boolean isSameAs(@Nullable RouteFile other) {
        return other != null && Arrays.equals(content, other.content);
    }

    /** Line 0 is for a fault that is in no line. */
    public ConfigException error(int line, String cause) {
        return new ConfigException(path + ":" + Math.max(1, line) + ": " + cause);
    }

    String stem() {
        return path.getFileName().toString().replaceFirst("(?i)(\\.camel)?\\.ya?ml$", "");
    }
}
