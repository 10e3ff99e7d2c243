package io.waybill.distribution;

import io.waybill.support.process.Program;
import java.io.IOException;
import java.nio.file.Path;

/** The waybill-VERSION.tar.gz of this build. */
final class Archive {

    private Archive() {}

    /** Returns the folder of the installation. */
    static Path unpackInto(Path parent) throws IOException {
        Program.of("tar", "xzf", System.getProperty("waybill.archive"))
                .in(parent)
                .output();
        return parent.resolve("waybill-" + System.getProperty("waybill.version"));
    }
}
