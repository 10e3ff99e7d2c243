package io.waybill.config.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.config.BrokerConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterSecretTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cluster: {node: a, members: {a: '10.0.0.1:1'}%s}",
                "cluster: {node: a, members: {a: '127.0.0.1.example:1'}%s}",
                "cluster: {node: a, members: {a: '127.0.0.1:1'}, listen: '0.0.0.0:1'%s}",
                "cluster: {node: a, members: {a: '127.0.0.1:1', b: '[::1]:2', c: '[fd00::1]:3'}%s}",
                "cluster: {node: a, members: {a: '127.0.0.1:1'}%s}\nsecurity: {users: [{name: u, password: p}]}"
            })
    void offLoopbackOrWithUsersANodeNeedsASecretOrACertificate(String yaml) throws IOException {
        assertThat(check(yaml.replace("%s", "")).error().orElseThrow()).contains("waybill.yaml:1: ", "cluster.secret");
        assertThat(check(yaml.replace("%s", ", secret: ' '")).error().orElseThrow())
                .contains("secret is empty");
        assertThat(check(yaml.replace("%s", ", secret: s")).starts()).isTrue();
        assertThat(check(yaml.replace("%s", ", tls: {certificate: a.pem, ca: ca.pem}"))
                        .starts())
                .isTrue();
    }

    @Test
    void onLoopbackWithoutUsersItNeedsNeither() throws IOException {
        assertThat(check("cluster: {node: a, members: {a: '127.0.0.2:1', b: 'localhost:2', c: '[::1]:3'}}")
                        .starts())
                .isTrue();
    }

    @Test
    void aSecretMayComeFromElsewhereAndIsNeverPrinted() throws IOException {
        Files.writeString(folder.resolve("secret"), "what only the nodes know\n");

        BrokerConfig config = check(
                        "cluster: {node: a, members: {a: 'h:1'}, secret: {file: secret}, previous-secret: older}")
                .config()
                .orElseThrow();

        assertThat(config.cluster().secret().all()).containsExactly("what only the nodes know", "older");
        assertThat(config.toString()).doesNotContain("only the nodes", "older,");
        assertThat(config.warnings()).singleElement().asString().contains("previous-secret");
    }

    @Test
    void aLaterFileReplacesWhereTheSecretComesFrom() throws Exception {
        Files.writeString(folder.resolve("secret"), "what only the nodes know");
        Path first = Files.writeString(
                folder.resolve("a.yaml"), "cluster: {node: a, members: {a: 'h:1'}, secret: {env: UNSET}}");
        Path second = Files.writeString(folder.resolve("b.yaml"), "cluster: {secret: {file: secret}}");

        assertThat(SampleFiles.load(first, second).cluster().secret().current()).isEqualTo("what only the nodes know");
    }

    private ConfigReport check(String yaml) throws IOException {
        return SampleFiles.check(Files.writeString(folder.resolve("waybill.yaml"), yaml));
    }
}
