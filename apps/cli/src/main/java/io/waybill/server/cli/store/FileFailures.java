package io.waybill.server.cli.store;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.util.Objects;

/** Words for a failure of the file system, whose exceptions often give only the file's name. */
public final class FileFailures {

    private FileFailures() {}

    public static String explain(IOException failure) {
        if (!(failure instanceof FileSystemException e)) {
            return String.valueOf(failure.getMessage());
        }
        if (e instanceof AccessDeniedException) {
            return e.getFile() + ": permission denied";
        }
        if (e instanceof FileAlreadyExistsException) {
            return e.getFile() + ": it is a file, not a folder";
        }
        return e.getFile() + ": " + Objects.requireNonNullElse(e.getReason(), "no such file or folder");
    }
}
