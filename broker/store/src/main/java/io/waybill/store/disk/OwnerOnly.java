package io.waybill.store.disk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Files and folders that no other user can read, whatever the umask. Without Unix modes they are made as usual. */
public final class OwnerOnly {
    private static final Logger LOG = LoggerFactory.getLogger(OwnerOnly.class);

    private static final String MODE = "unix:mode";
    private static final int PERMISSIONS = 07777;
    private static final int GROUP_AND_OTHERS = 077;

    /** It marks a folder that is meant for everyone, such as /tmp. */
    private static final int STICKY = 01000;

    private OwnerOnly() {}

    /** A file that this makes is private from its first moment. */
    public static FileChannel open(Path file, OpenOption... options) throws IOException {
        return FileChannel.open(file, Set.of(options), attributes(file, "rw-------"));
    }

    public static void createFolders(Path folder) throws IOException {
        Files.createDirectories(folder, attributes(folder, "rwx------"));
    }

    /** Takes away what others may do with it. One that is another user's, as a mount may be, stays as it is. */
    public static void restrict(Path path) {
        try {
            if (hasModes(path) && (Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS) || Files.isDirectory(path))) {
                int mode = (int) Files.getAttribute(path, MODE) & PERMISSIONS;
                if ((mode & GROUP_AND_OTHERS) != 0 && (mode & STICKY) == 0) {
                    Files.setAttribute(path, MODE, mode & ~GROUP_AND_OTHERS);
                }
            }
        } catch (IOException e) {
            LOG.warn("Cannot keep other users out of {}: {}", path, e.toString());
        }
    }

    /** The same for a file, or a folder and all in it. */
    public static void restrictAll(Path top) throws IOException {
        try (Stream<Path> all = Files.walk(top.toRealPath())) {
            all.filter(path -> !Files.isSymbolicLink(path)).forEach(OwnerOnly::restrict);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static FileAttribute<?>[] attributes(Path path, String permissions) {
        return hasModes(path)
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
                }
                : new FileAttribute<?>[0];
    }

    private static boolean hasModes(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("unix");
    }
}
