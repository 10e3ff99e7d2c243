package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.code_intelligence.jazzer.junit.DictionaryEntries;
import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

class WaybillYamlFuzzTest extends ConfigTarget {
    /** Each paragraph is a seed of its own, so that a mutation is seldom refused before it is reached. */
    static Stream<byte[]> seeds() throws IOException {
        String all = new String(ConfigFolder.sample("everything.yaml"), UTF_8) + "\n\n"
                + new String(ConfigFolder.sample("alternatives.yaml"), UTF_8) + """

                %YAML 1.1
                ---
                destinations:
                  - &strict {queue: "a\\u00e9", ordering: !!str strict}
                  - <<: *strict
                    queue: >-
                      b
                """;
        return Stream.of(all.split("\n\n+")).map(paragraph -> paragraph.getBytes(UTF_8));
    }

    @MethodSource("seeds")
    @DictionaryEntries({
        "<<: ",
        "&a ",
        "*a",
        "!!map ",
        "!!null ",
        "!!merge ",
        "? ",
        "none",
        "unlimited",
        "2147483647",
        "failover:("
    })
    @FuzzTest
    void aFileIsRefusedWithItsNameOrLoads(byte[] input) throws Exception {
        AllocationLimit.staysInProportion(input, content -> folder.loadOrRefuse("waybill.yaml", content));
    }

    @Test
    void anInputReadsItsFolderAndNothingBesideIt(@TempDir Path beside) throws IOException {
        String secretIn = "security: {users: [{name: a, password: {file: '%s'}}]}";
        Path outside = Files.writeString(beside.resolve("secret"), "open");

        assertThat(folder.refusalOf(
                        "a.yaml", secretIn.replace("%s", "depot.properties").getBytes(UTF_8)))
                .isEmpty();
        assertThatThrownBy(() -> folder.refusalOf(
                        "a.yaml", secretIn.replace("%s", outside.toString()).getBytes(UTF_8)))
                .isInstanceOf(SecurityException.class);
    }
}
