package io.waybill.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.config.ConfigException;
import io.waybill.config.Flags;
import io.waybill.config.load.ConfigLoader;
import io.waybill.config.settings.ConfigBuilder;
import java.io.FilePermission;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.ReflectPermission;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.AccessControlContext;
import java.security.AccessControlException;
import java.security.AccessController;
import java.security.Permission;
import java.security.Permissions;
import java.security.Policy;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.security.SecurityPermission;
import java.util.List;
import java.util.Optional;
import java.util.PropertyPermission;
import javax.security.auth.AuthPermission;
import org.junit.jupiter.api.Assumptions;

/**
 * Loads a configuration that may read one folder, write nothing and open no socket. A configuration can name any file,
 * in ways that no filter on its text would see, so a security manager holds it in.
 */
@SuppressWarnings("removal")
final class ConfigFolder implements AutoCloseable {
    private final Path root;
    private final Path conf;
    private final AccessControlContext confined;

    ConfigFolder(Path root) throws IOException {
        Assumptions.assumeTrue(Runtime.version().feature() == 17, "Only Java 17 has a security manager by default");
        this.root = root.toRealPath();
        conf = Files.createDirectory(this.root.resolve("conf"));
        for (String name : List.of("depot.properties", "login.config")) {
            Files.write(conf.resolve(name), sample(name));
        }
        Files.writeString(conf.resolve("more.xml"), "<beans><bean id='store' class='org.example.Store'/></beans>");
        Permissions allowed = new Permissions();
        List.of(
                        new FilePermission(this.root.toString(), "read"),
                        new FilePermission(this.root.resolve("-").toString(), "read"),
                        new PropertyPermission("*", "read,write"),
                        new RuntimePermission("*"),
                        new ReflectPermission("*"),
                        new SecurityPermission("*"),
                        new AuthPermission("*"))
                .forEach(allowed::add);
        confined = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, allowed)});
        Policy.setPolicy(new Policy() {
            @Override
            public boolean implies(ProtectionDomain everyOther, Permission permission) {
                return true;
            }
        });
        System.setSecurityManager(new SecurityManager());
    }

    static byte[] sample(String name) throws IOException {
        try (InputStream in = ConfigFolder.class.getResourceAsStream("/samples/" + name)) {
            return in.readAllBytes();
        }
    }

    /** An input that asks to read elsewhere is given up. Asking for anything else that it may not do is a finding. */
    void loadOrRefuse(String name, byte[] content) {
        try {
            refusalOf(name, content).ifPresent(refusal -> assertThat(refusal).startsWith(root.toString()));
        } catch (AccessControlException denied) {
            if (!(denied.getPermission() instanceof FilePermission file
                    && file.getActions().equals("read"))) {
                throw denied;
            }
        }
    }

    Optional<String> refusalOf(String name, byte[] content) {
        var sources = List.of(new ConfigLoader.Source(conf.resolve(name), content));
        PrivilegedAction<Optional<String>> load = () -> {
            try {
                // The rules for destinations are combined only when one is asked about.
                ConfigLoader.load(new ConfigBuilder(), sources, Flags.onFreePorts(root.resolve("data")))
                        .policies()
                        .of(SampleMessages.ORDERS);
                return Optional.empty();
            } catch (ConfigException refused) {
                return Optional.of(refused.getMessage());
            }
        };
        return AccessController.doPrivileged(load, confined);
    }

    @Override
    public void close() {
        System.setSecurityManager(null);
        Policy.setPolicy(null);
    }
}
