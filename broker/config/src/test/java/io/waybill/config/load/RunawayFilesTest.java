package io.waybill.config.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.config.BrokerConfig;
import io.waybill.config.ConfigException;
import io.waybill.core.message.Destination;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Small files that could cost a reader unbounded time or memory, or an exception that is not its own. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RunawayFilesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"&a {<<: *a}", "limits: &a {<<: [*a], disk: 1}"})
    void aMappingThatIsMergedIntoItselfIsRefused(String yaml) {
        assertRefused(yaml, "look for an alias inside its own anchor");
    }

    @Test
    void aMappingsOwnKeysWinOverMergedOnesAndEarlierOverLater() throws Exception {
        BrokerConfig config = load("""
                destinations:
                  - &small {queue: a, memory-limit: 1, disk-limit: 1}
                  - &large {queue: b, memory-limit: 2, disk-limit: 2, stall-after: 2ms}
                  - {<<: [*small, *large], queue: c, disk-limit: 3}
                """);

        var policy = config.policies().of(Destination.queue("c"));
        assertThat(policy.limits().memoryBytes()).isEqualTo(1);
        assertThat(policy.limits().diskBytes()).isEqualTo(3);
        assertThat(policy.stallAfterMs()).isEqualTo(2);
        assertRefused("limits: {<<: 1}", "<< must be 'key: value' pairs");
    }

    @Test
    void anEscapeBeyondEveryCharacterIsRefused() {
        assertRefused("name: \"\\UFFFFFFFF\"", "an escape names no character");
    }

    @Test
    void entitiesThatMultiplyAreRefused() {
        String entities = "<!ENTITY a '" + "x".repeat(1000) + "'><!ENTITY b '" + "&a;".repeat(100) + "'>";

        assertRefused("<!DOCTYPE broker [" + entities + "]><broker>" + "&b;".repeat(100) + "</broker>", "JAXP00010004");
    }

    @Test
    void anElementWithThousandsOfAttributesIsRefused() {
        String attributes =
                IntStream.range(0, 5000).mapToObj(i -> " a" + i + "='1'").collect(Collectors.joining());

        assertRefused("<broker" + attributes + "/>", "JAXP00010002");
    }

    @Test
    void aPlaceholderThatGrowsWithEachRoundIsRefused() {
        assertRefused(
                "<beans><bean class='PlaceholderConfigurer'><property name='properties'><props><prop key='a'>"
                        + "x".repeat(10_000)
                        + "${a}</prop></props></property></bean><broker brokerName='${a}'/></beans>",
                "come to more than 131072 characters");
    }

    @Test
    void anImportWithManyStarsOrALongNameDoesNotBacktrack() throws Exception {
        Files.writeString(folder.resolve("a".repeat(60) + ".xml"), "<broker brokerName='imported'/>");
        String stars = "*a".repeat(30);

        assertThat(load("<beans><import resource='" + stars + "*z'/><import resource='" + stars + "*.xml'/>"
                                + "<import resource='*" + "a".repeat(500_000) + "'/></beans>")
                        .name())
                .isEqualTo("imported");
    }

    private BrokerConfig load(String content) throws Exception {
        return SampleFiles.load(Files.writeString(folder.resolve("config"), content));
    }

    private void assertRefused(String content, String cause) {
        assertThatThrownBy(() -> load(content))
                .isInstanceOf(ConfigException.class)
                .hasMessageStartingWith(folder.resolve("config") + ":1: ")
                .hasMessageContaining(cause);
    }
}
