package io.waybill.security.jaas;

import io.waybill.security.UserEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.activemq.jaas.PropertiesLoader;
import org.jspecify.annotations.Nullable;

/**
 * The users that one domain's files list now. It notices any change to a file, where ActiveMQ's modules see only a
 * newer time, and only with {@code reload=true}.
 */
final class UserDirectory {

    /** An editor empties a file before it writes it. */
    private static final long SETTLED_AFTER_NS = Duration.ofMillis(500).toNanos();

    private record Stamp(
            FileTime modified, long size, @Nullable Object key) {}

    /** The files as they were at one time. A file that cannot be read has no stamp. */
    final class Version {

        private final List<Optional<Stamp>> stamps;
        private final List<Map<String, UserFiles.Line>> linesByModule =
                modules.stream().map(UserFiles::lines).toList();
        private final long readAtNs = System.nanoTime();

        private Version(List<Optional<Stamp>> stamps) {
            this.stamps = stamps;
        }

        /** Null for a user that some other kind of module knows. */
        @Nullable
        UserEntry entryOf(String user) {
            List<UserFiles.Line> lines = linesOf(user);
            return lines.isEmpty() ? null : new Entry(UserDirectory.this, user, lines);
        }

        List<UserFiles.Line> linesOf(String user) {
            return linesByModule.stream()
                    .map(lines -> lines.get(user))
                    .filter(Objects::nonNull)
                    .toList();
        }

        private boolean isSettled() {
            return System.nanoTime() - readAtNs >= SETTLED_AFTER_NS
                    && stamps.stream().allMatch(Optional::isPresent);
        }
    }

    private record Entry(UserDirectory directory, String user, List<UserFiles.Line> lines) implements UserEntry {

        @Override
        public boolean isUnchanged() {
            return directory.current().linesOf(user).equals(lines);
        }

        @Override
        public boolean isWithdrawn() {
            Version now = directory.current();
            return now.isSettled()
                    && !lines.stream()
                            .allMatch(then -> now.linesOf(user).stream().anyMatch(line -> line.keeps(then)));
        }
    }

    private final List<AppConfigurationEntry> modules;
    private @Nullable Version latest;

    UserDirectory(List<AppConfigurationEntry> modules) {
        this.modules = modules;
    }

    /** It may block. */
    synchronized Version current() {
        List<Optional<Stamp>> stamps = modules.stream()
                .flatMap(module -> UserFiles.of(module).stream())
                .map(UserDirectory::stampOf)
                .toList();
        if (latest == null || !latest.stamps.equals(stamps)) {
            PropertiesLoader.resetUsersAndGroupsCache();
            latest = new Version(stamps);
        }
        return latest;
    }

    private static Optional<Stamp> stampOf(Path file) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return Files.isReadable(file)
                    ? Optional.of(new Stamp(attributes.lastModifiedTime(), attributes.size(), attributes.fileKey()))
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
