package io.waybill.fuzz;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Gives a test class its {@link ConfigFolder}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ConfigTarget {
    ConfigFolder folder;

    @BeforeAll
    void confine(@TempDir Path root) throws IOException {
        folder = new ConfigFolder(root);
    }

    @AfterAll
    void release() {
        if (folder != null) {
            folder.close();
        }
    }
}
