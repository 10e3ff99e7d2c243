package io.waybill.transport.tls;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * A file of keys or certificates, whose every fault is told in one line that names it.
 *
 * @param role such as {@code key store}
 */
record KeyFile(String role, Path path) {

    private static final int MAX_BYTES = 16 << 20;

    byte[] read() throws IOException {
        byte[] content;
        try (InputStream in = Files.newInputStream(path)) {
            content = in.readNBytes(MAX_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw fault("no such file");
        } catch (AccessDeniedException e) {
            throw fault("permission denied");
        } catch (IOException e) {
            throw fault(String.valueOf(e.getMessage()));
        }
        if (content.length > MAX_BYTES) {
            throw fault("it is larger than " + (MAX_BYTES >> 20) + "mb");
        }
        return content;
    }

    IOException fault(String cause) {
        return new IOException("cannot use the " + role + " " + path + ": " + cause);
    }
}
