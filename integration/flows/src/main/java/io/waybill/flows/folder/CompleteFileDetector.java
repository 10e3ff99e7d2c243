package io.waybill.flows.folder;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Tells the files that have arrived whole from those that are still being written. */
final class CompleteFileDetector {
    private static final Path PROCESSES = Path.of("/proc");

    /** What changes when a file is written to or replaced. */
    record FileState(
            long bytes, FileTime modified, @Nullable Object identity) {
        static FileState of(Path file) throws IOException {
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            return new FileState(now.size(), now.lastModifiedTime(), now.fileKey());
        }
    }

    private record Observation(FileState state, long sinceNs) {}

    private final long quietNs;
    private Map<Path, Observation> before = new HashMap<>();
    private Map<Path, Observation> now = new HashMap<>();
    private @Nullable Set<Path> openForWriting;

    CompleteFileDetector(long quietMs) {
        this.quietNs = TimeUnit.MILLISECONDS.toNanos(quietMs);
    }

    /** Forgets the files that the last round did not ask about. */
    void beginRound() {
        before = now;
        now = new HashMap<>();
        openForWriting = null;
    }

    /** The file's own time is not compared with the clock, since a copy may keep it and a share has its own. */
    boolean isWhole(Path file) throws IOException {
        FileState state = FileState.of(file);
        Observation earlier = before.get(file);
        boolean unchanged = earlier != null && earlier.state().equals(state);
        if (earlier != null && unchanged && System.nanoTime() - earlier.sinceNs() < quietNs) {
            now.put(file, earlier);
            return false;
        }
        boolean whole = unchanged && !isOpenForWriting(file);
        now.put(file, whole && earlier != null ? earlier : new Observation(state, System.nanoTime()));
        return whole;
    }

    /** Catches a writer that pauses. Only Linux tells, and only of processes that the broker's user may inspect. */
    private boolean isOpenForWriting(Path file) throws IOException {
        if (openForWriting == null) {
            openForWriting = new HashSet<>();
            for (Path process : list(PROCESSES, "[0-9]*")) {
                for (Path descriptor : list(process.resolve("fd"), "*")) {
                    targetIfWritable(descriptor).ifPresent(openForWriting::add);
                }
            }
        }
        return openForWriting.contains(file.toRealPath());
    }

    /** The link has the permissions that the descriptor was opened with. */
    private static Optional<Path> targetIfWritable(Path descriptor) {
        try {
            return Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                            .contains(PosixFilePermission.OWNER_WRITE)
                    ? Optional.of(Files.readSymbolicLink(descriptor))
                    : Optional.empty();
        } catch (IOException closedMeanwhile) {
            return Optional.empty();
        }
    }

    private static List<Path> list(Path folder, String glob) {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
            List<Path> found = new ArrayList<>();
            entries.forEach(found::add);
            return found;
        } catch (IOException | DirectoryIteratorException goneOrNotOurs) {
            return List.of();
        }
    }
}
