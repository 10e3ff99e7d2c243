package io.waybill.embedded;

import io.waybill.store.disk.FolderLock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Deletes data folders. */
final class FolderDeletion {

    private FolderDeletion() {}

    /** Does nothing if there is no such folder, and fails if a broker is using it. Links are not followed. */
    static void delete(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return;
        }
        FolderLock.take(folder).close();
        try (Stream<Path> tree = Files.walk(folder.toRealPath())) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }
}
