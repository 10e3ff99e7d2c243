package io.waybill.security.jaas;

import io.waybill.security.Secret;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.AppConfigurationEntry.LoginModuleControlFlag;
import org.apache.activemq.jaas.PropertiesLoader;
import org.apache.activemq.jaas.PropertiesLoginModule;
import org.apache.activemq.jaas.TextFileCertificateLoginModule;

/** The files of users and of groups behind two of ActiveMQ's login modules. */
final class UserFiles {

    static final String FOLDER_OPTION = "baseDir";

    private static final String USERS = "user";
    private static final String GROUPS = "group";
    private static final String PROPERTIES_OPTIONS = "org.apache.activemq.jaas.properties.";

    /** What the options that name each module's files start with. */
    private static final Map<String, String> OPTIONS = Map.of(
            PropertiesLoginModule.class.getName(),
            PROPERTIES_OPTIONS,
            TextFileCertificateLoginModule.class.getName(),
            "org.apache.activemq.jaas.textfiledn.");

    /** What a module's two files say of one user. The secret is a password, or a certificate's subject. */
    record Line(Secret secret, Set<String> groups) {

        /** Whether it gives at least as much, for the same secret. */
        boolean keeps(Line earlier) {
            return secret.equals(earlier.secret) && groups.containsAll(earlier.groups);
        }
    }

    private UserFiles() {}

    /** None for a module of another kind. */
    static List<Path> of(AppConfigurationEntry module) {
        String prefix = OPTIONS.get(module.getLoginModuleName());
        return prefix == null
                ? List.of()
                : Stream.of(USERS, GROUPS)
                        .map(kind -> new PropertiesLoader().new FileNameKey(prefix + kind, kind, module.getOptions())
                                .file()
                                .toPath())
                        .toList();
    }

    /** By user. */
    static Map<String, Line> lines(AppConfigurationEntry module) {
        String prefix = OPTIONS.get(module.getLoginModuleName());
        if (prefix == null) {
            return Map.of();
        }
        PropertiesLoader files = new PropertiesLoader();
        Properties users =
                files.load(prefix + USERS, USERS, module.getOptions()).getProps();
        Map<String, Set<String>> groups =
                files.load(prefix + GROUPS, GROUPS, module.getOptions()).invertedPropertiesValuesMap();
        return users.stringPropertyNames().stream()
                .collect(Collectors.toMap(
                        user -> user,
                        user -> new Line(
                                new Secret(users.getProperty(user)), Set.copyOf(groups.getOrDefault(user, Set.of())))));
    }

    static AppConfigurationEntry moduleFor(Path users, Path groups) {
        return new AppConfigurationEntry(
                PropertiesLoginModule.class.getName(),
                LoginModuleControlFlag.REQUIRED,
                Map.of(
                        PROPERTIES_OPTIONS + USERS,
                        users.toAbsolutePath().toString(),
                        PROPERTIES_OPTIONS + GROUPS,
                        groups.toAbsolutePath().toString(),
                        "reload",
                        "true",
                        FOLDER_OPTION,
                        "/"));
    }

    /** The modules themselves would only log these faults, and then refuse everybody. */
    static void check(AppConfigurationEntry module) throws IOException {
        String prefix = OPTIONS.get(module.getLoginModuleName());
        if (prefix == null) {
            return;
        }
        for (String kind : List.of(USERS, GROUPS)) {
            PropertiesLoader.FileNameKey key =
                    new PropertiesLoader().new FileNameKey(prefix + kind, kind, module.getOptions());
            File file = key.file();
            if (!file.isFile() || !file.canRead()) {
                throw new IOException("the file of " + kind + "s, "
                        + file.toPath().normalize() + ", does not exist or cannot be read");
            }
            if (key.isDecrypt()
                    && PropertiesLoader.class.getResource("/org/jasypt/encryption/StringEncryptor.class") == null) {
                // The module would take ENC(...) itself for the password.
                throw new IOException("decrypt=true needs Jasypt on the class path");
            }
        }
    }
}
