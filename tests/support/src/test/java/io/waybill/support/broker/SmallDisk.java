package io.waybill.support.broker;

import io.waybill.support.process.ChildProcess;
import io.waybill.support.process.Prerequisites;
import io.waybill.support.process.Program;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real file system that is small enough to fill. Mounting one takes Linux and root. */
public final class SmallDisk implements AutoCloseable {

    private static final int PAGE_BYTES = 4096;

    private final Path root;

    private SmallDisk(Path root) {
        this.root = root;
    }

    /** Skips the test where mounting is not possible, except in CI, where that would hide a gap. */
    public static SmallDisk mount(int megabytes) throws IOException {
        return mount("tmpfs", "size=" + megabytes + "m", "tmpfs");
    }

    /** A btrfs in an image that takes nearly all of this one. Close it first. */
    public SmallDisk btrfsInside() throws IOException {
        String image = resolve("btrfs.img").toString();
        run("truncate", "-s", String.valueOf(Files.getFileStore(root).getUsableSpace() - (1 << 20)), image);
        run(Prerequisites.onPath("mkfs.btrfs"), "-q", image);
        return mount("btrfs", "loop", image);
    }

    private static SmallDisk mount(String type, String options, String source) throws IOException {
        Path root = Files.createTempDirectory("waybill-small-disk");
        try {
            run("mount", "-t", type, "-o", options, source, root.toString());
        } catch (IOException refused) {
            Files.delete(root);
            throw Prerequisites.missing("to mount a " + type + ": " + refused.getMessage());
        }
        return new SmallDisk(root);
    }

    public Path resolve(String name) {
        return root.resolve(name);
    }

    /** Takes all the free space with one file, as another program might, and returns that file. */
    public Path fill() throws IOException {
        Path filler = root.resolve("filler");
        byte[] page = new byte[PAGE_BYTES];
        try (OutputStream output = Files.newOutputStream(filler)) {
            while (Files.getFileStore(root).getUsableSpace() > 0) {
                output.write(page);
            }
        } catch (IOException e) {
            // The broker may have taken the last page first.
            if (Files.getFileStore(root).getUsableSpace() > 0) {
                throw e;
            }
        }
        return filler;
    }

    @Override
    public void close() throws IOException {
        run("umount", root.toString());
        Files.delete(root);
    }

    private static void run(String... command) throws IOException {
        ChildProcess process = Program.of(command).run();
        if (process.exitStatus() != 0) {
            throw new IOException(process.printed().strip());
        }
    }
}
