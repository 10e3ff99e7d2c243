package io.waybill.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.config.ConfigException;
import io.waybill.config.load.ConfigLoader;
import java.nio.file.Path;
import java.util.Objects;

/** The one user of a broker that has no file to name it in, as in a container. The client commands log in as it. */
final class EnvironmentUser {
    static final String FLAG = "--user-from-env";

    private static final String NAME = "WAYBILL_USER";
    private static final String PASSWORD = "WAYBILL_PASSWORD";

    private EnvironmentUser() {}

    static ConfigLoader.Source configuration() throws ConfigException {
        String name = Objects.requireNonNullElse(System.getenv(NAME), "");
        if (name.isBlank()
                || Objects.requireNonNullElse(System.getenv(PASSWORD), "").isEmpty()) {
            throw new ConfigException("this broker needs a login, so set " + NAME + " and " + PASSWORD
                    + " in its environment. To let anyone in without one, give it the command 'serve --host 0.0.0.0'");
        }
        String yaml = "security: {users: [{name: '" + name.replace("'", "''") + "', password: {env: " + PASSWORD
                + "}, groups: [admins]}]}";
        return new ConfigLoader.Source(Path.of(FLAG), yaml.getBytes(UTF_8));
    }
}
