package io.waybill.config.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.config.BrokerConfig;
import io.waybill.config.ConfigException;
import io.waybill.config.Flags;
import io.waybill.config.FlowSettings;
import io.waybill.core.message.Destination;
import io.waybill.core.policy.DestinationPolicy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlowsConfigTest {
    @TempDir
    Path folder;

    @Test
    void flowsAddUpOverFilesAndStartBesideTheFirst() throws Exception {
        Files.createDirectories(folder.resolve("more/routes"));
        Path first = Files.writeString(folder.resolve("a.yaml"), "flows: [more/]");
        Path second = Files.writeString(folder.resolve("more/b.yaml"), "flows: [{path: routes, user: robot}]");

        FlowSettings flows =
                ConfigLoader.load(List.of(first, second), Flags.NONE).flows();

        assertThat(flows.sources())
                .containsExactly(
                        new FlowSettings.Source(folder.resolve("more"), null),
                        new FlowSettings.Source(folder.resolve("more/routes"), "robot"));
        assertThat(flows.folder()).isEqualTo(folder);
    }

    @Test
    void aNarrowerRuleTakesAMediationOrAPathAway() throws Exception {
        BrokerConfig config = load("""
                destinations:
                  - {queue: in.>, mediation: scrub, forward: [in.audit, topic://seen]}
                  - {queue: in.audit, mediation: none, forward: none}
                """);

        DestinationPolicy mail = config.policies().of(Destination.queue("in.mail"));
        assertThat(mail.route().mediation()).isEqualTo("scrub");
        assertThat(mail.route().forward()).containsExactly(Destination.queue("in.audit"), Destination.topic("seen"));
        assertThat(config.policies().of(Destination.queue("in.audit"))).isEqualTo(DestinationPolicy.DEFAULT);
        assertThat(config.flows().mediations()).isEqualTo(Map.of("scrub", List.of("queue://in.>")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            destinations: [{queue: a, forward: [a]}]                              | loop: queue://a -> queue://a
            destinations: [{queue: a, forward: [b]}, {queue: b, forward: [c, a]}] | loop: queue://b -> queue://c -> queue://a -> queue://b
            destinations: [{queue: a, forward: [b, c, b]}]                        | loop: queue://b -> queue://c -> queue://b
            destinations: [{queue: a.>, forward: [a.audit]}]                      | loop: queue://a.audit -> queue://a.audit
            destinations: [{queue: a, forward: [b.>]}]                            | without wildcards
            flows: [missing/]                                                     | no such file or folder
            flows: [{user: robot}]                                                | needs the key path
            """)
    void aFaultIsRefusedWithItsLine(String yaml, String cause) {
        assertThatThrownBy(() -> load("name: b\n" + yaml))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("waybill.yaml:2: ", cause);
    }

    private BrokerConfig load(String yaml) throws Exception {
        return ConfigLoader.load(List.of(Files.writeString(folder.resolve("waybill.yaml"), yaml)), Flags.NONE);
    }
}
