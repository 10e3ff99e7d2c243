package io.waybill.config.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.config.BrokerConfig;
import io.waybill.config.Flags;
import io.waybill.core.message.Destination;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.security.auth.login.AppConfigurationEntry;

/** The sample files beside this class, and what it takes for two configurations to be the same. */
final class SampleFiles {

    private static final List<String> NAMES = List.of(
            "other", "orders", "orders.car", "orders.test", "a.reply.1", "prices.oil", "prices.closing", "inbox");

    private SampleFiles() {}

    /** Returns the copy of the first. */
    static Path copy(Path folder, String... names) throws IOException {
        for (String name : names) {
            try (InputStream in = SampleFiles.class.getResourceAsStream(name)) {
                Files.copy(in, folder.resolve(name));
            }
        }
        return folder.resolve(names[0]);
    }

    static Path depot(Path folder) throws IOException {
        return copy(folder, "depot.xml", "depot.properties");
    }

    /** Between them they use every key. */
    static List<Path> everything(Path folder) throws IOException {
        copy(folder, "depot.properties", "login.config");
        return List.of(copy(folder, "everything.yaml"), copy(folder, "alternatives.yaml"));
    }

    static BrokerConfig load(Path... files) throws Exception {
        return ConfigLoader.load(List.of(files), Flags.NONE);
    }

    static ConfigReport check(Path... files) {
        return ConfigLoader.check(List.of(files), Flags.NONE);
    }

    static void assertSame(BrokerConfig actual, BrokerConfig expected) {
        assertThat(actual)
                .usingRecursiveComparison()
                .withEqualsForType(Path::equals, Path.class)
                .withEqualsForType(
                        (one, other) -> one.getOptions().equals(other.getOptions()), AppConfigurationEntry.class)
                // Routes find their files beside whichever YAML file names them.
                .ignoringFields("policies", "warnings", "flows.folder")
                .ignoringFieldsMatchingRegexes("security\\..*\\.configuration")
                .isEqualTo(expected);
        assertThat(actual.policies().broker()).isEqualTo(expected.policies().broker());
        for (String name : NAMES) {
            for (Destination destination : List.of(Destination.queue(name), Destination.topic(name))) {
                assertThat(actual.policies().of(destination))
                        .as("%s", destination)
                        .isEqualTo(expected.policies().of(destination));
            }
        }
    }
}
