package io.waybill.config.load;

import static io.waybill.core.message.Destination.queue;
import static io.waybill.core.message.Destination.topic;
import static io.waybill.core.policy.DestinationPolicy.UNLIMITED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.waybill.config.BrokerConfig;
import io.waybill.config.ConfigException;
import io.waybill.config.Flags;
import io.waybill.config.HttpAddress;
import io.waybill.config.ListenerConfig;
import io.waybill.config.Protocol;
import io.waybill.config.ProtocolOptions;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.DeadLetterPolicy;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.LimitPolicy;
import io.waybill.core.policy.Overflow;
import io.waybill.core.policy.Policies;
import io.waybill.core.policy.RoutePolicy;
import io.waybill.core.policy.TracePolicy;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WaybillYamlTest {

    @TempDir
    Path folder;

    @Test
    void theTraceIsOnByDefaultAndTakesItsKeys() throws Exception {
        assertThat(load("name: a").trace()).isEqualTo(new TracePolicy(true, 604_800_000, 10L << 30, List.of(), null));

        BrokerConfig config = load("trace: {enabled: false, max-age: 1h, max-size: 2mb, search: [a, b], log: t.jsonl}");

        String log = folder.resolve("t.jsonl").toString();
        assertThat(config.trace()).isEqualTo(new TracePolicy(false, 3_600_000, 2 << 20, List.of("a", "b"), log));
    }

    @Test
    void everyTopLevelKeyIsApplied() throws Exception {
        BrokerConfig config = load("""
                name: broker1
                data: store
                listeners:
                  - nio://my_host:1?wireFormat.maxFrameSize=1mb
                  - "stomp://[::1]"
                  - ws://localhost
                http: 0.0.0.0:2
                limits: {memory: 8mb, disk: 10 GB}
                """);

        assertThat(config.name()).isEqualTo("broker1");
        assertThat(config.dataDirectory()).isEqualTo(folder.resolve("store"));
        assertThat(config.listeners())
                .containsExactly(
                        new ListenerConfig(
                                Protocol.OPENWIRE,
                                "my_host",
                                1,
                                OptionalInt.of(1 << 20),
                                OptionalInt.empty(),
                                null,
                                ProtocolOptions.DEFAULT),
                        new ListenerConfig(Protocol.STOMP, "::1", 61613),
                        new ListenerConfig(Protocol.WEBSOCKET, "localhost", 61614));
        assertThat(config.http()).isEqualTo(new HttpAddress("0.0.0.0", 2));
        assertThat(config.limits())
                .usingRecursiveComparison()
                .ignoringFields("backlogs", "heapBytes")
                .isEqualTo(new BrokerLimits(8L << 20, 10L << 30));
        assertThat(config.warnings()).isEmpty();
    }

    @Test
    void theMostSpecificMatchWinsKeyByKeyWhateverTheOrderInTheFile() throws Exception {
        Policies policies = load("""
                destinations:
                  - {queue: orders.car, overflow: drop, disk-limit: unlimited}
                  - {queue: ">", overflow: fail, disk-limit: 1kb, memory-limit: 2kb}
                  - {queue: "orders.>, bills", dead-letter: failed, ordering: sticky, delivery: at-least-once}
                  - {topic: orders.car, memory-limit: 3kb}
                """).policies();

        assertThat(policies.of(queue("orders.car")))
                .isEqualTo(deadLetteringToFailed(new LimitPolicy(2048, UNLIMITED, Overflow.DROP, UNLIMITED)));
        assertThat(policies.of(queue("bills")))
                .isEqualTo(deadLetteringToFailed(new LimitPolicy(2048, 1024, Overflow.FAIL, UNLIMITED)));
        assertThat(policies.of(queue("other")).failures().deadLetters().queue()).isEqualTo(queue("ActiveMQ.DLQ"));
        assertThat(policies.of(topic("orders.car")).limits().memoryBytes()).isEqualTo(3072);
        assertThat(policies.of(topic("other"))).isEqualTo(DestinationPolicy.DEFAULT);
    }

    private static DestinationPolicy deadLetteringToFailed(LimitPolicy limits) {
        return new DestinationPolicy(
                limits,
                DispatchPolicy.DEFAULT,
                new FailurePolicy(null, UNLIMITED, false, new DeadLetterPolicy(queue("failed"))),
                RoutePolicy.DEFAULT,
                null,
                DestinationPolicy.DEFAULT.stallAfterMs(),
                UNLIMITED);
    }

    @Test
    void anchorsAndMergeKeysShareSettings() throws Exception {
        Policies policies = load("""
                destinations:
                  - &small {queue: a, disk-limit: 1kb}
                  - {<<: *small, queue: b}
                """).policies();

        assertThat(policies.of(queue("b")).limits().diskBytes()).isEqualTo(1024);
    }

    @ParameterizedTest
    @CsvSource({"512, 512", "512b, 512", "1k, 1024", "64 MB, 67108864", "1GiB, 1073741824", "2tb, 2199023255552"})
    void sizesArePowersOf1024(String size, long bytes) throws Exception {
        assertThat(load("limits: {disk: " + size + "}").limits().diskBytes()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"9000, 127.0.0.1, 9000", "http://web:9000/, web, 9000", "web, web, 8161"})
    void httpTakesAPortAHostOrBoth(String value, String host, int port) throws Exception {
        assertThat(load("http: " + value).http()).isEqualTo(new HttpAddress(host, port));
    }

    @ParameterizedTest
    @ValueSource(strings = {"no", "1.10", "007", "2026-01-02"})
    void aNameKeepsItsSpellingEvenIfItLooksLikeAnotherType(String name) throws Exception {
        assertThat(load("name: " + name).name()).isEqualTo(name);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileSavedOnWindowsReadsTheSame(String encoding) throws Exception {
        Path file = folder.resolve("waybill.yaml");
        Files.writeString(file, "\uFEFF---\r\nname: Göteborg\r\n---\r\n", Charset.forName(encoding));

        assertThat(ConfigLoader.load(List.of(file), Flags.NONE).name()).isEqualTo("Göteborg");
    }

    @Test
    void aLegacyEncodingIsRefusedRatherThanGuessed() throws Exception {
        Path file = Files.writeString(folder.resolve("waybill.yaml"), "\nname: Göteborg", ISO_8859_1);

        assertThatThrownBy(() -> ConfigLoader.load(List.of(file), Flags.NONE))
                .hasMessage(file + ":2: this is not UTF-8 text; save the file as UTF-8");
    }

    @Test
    void aFileOfCommentsChangesNothing() throws Exception {
        assertThat(load("# name: other\nlimits:\n  # disk: 1gb\ndestinations:\n")
                        .name())
                .isEqualTo("localhost");
    }

    @Test
    void anEmptyFileDrawsAWarning() throws Exception {
        assertThat(load("").warnings()).singleElement().asString().endsWith(":1: the file holds no settings");
    }

    @Test
    void aPatternWithADecomposedAccentDrawsAWarning() throws Exception {
        assertThat(load("destinations: [{queue: go" + Character.toString(0x308) + "teborg}]")
                        .warnings())
                .singleElement()
                .asString()
                .contains("accent");
    }

    @Test
    void aMemoryLimitBeyondTheHeapDrawsAWarning() throws Exception {
        assertThat(load("limits: {memory: 100tb}").warnings())
                .singleElement()
                .asString()
                .contains("-Xmx");
    }

    static Stream<Arguments> mistakes() {
        String entry = "destinations:\n  - queue: a\n    ";
        return Stream.of(
                arguments("name: a\nlistners: []", 2, "unknown key 'listners'; did you mean 'listeners'?"),
                arguments(entry + "memoryLimit: 1mb", 3, "did you mean 'memory-limit'?"),
                arguments("clustre: {}", 1, "did you mean 'cluster'?"),
                arguments("limits: {ram: 1mb}", 1, "the keys here are memory, disk"),
                arguments("name: a\n\nname: b", 3, "duplicate key 'name'; it is already set on line 1"),
                arguments("name: [a]", 1, "name must be a single value, not a list"),
                arguments("name:", 1, "name has no value"),
                arguments("name: !env NAME", 1, "the YAML tag !env is not supported"),
                arguments("name: “a”", 1, "U+201C"),
                arguments("data: ~/data", 1, "not expanded"),
                arguments("name:" + Character.toString(0xA0) + "a\ndata: b", 2, "line 1 holds a no-break space"),
                arguments("just text", 1, "the file must be 'key: value' pairs"),
                arguments("name: a\n\tdata: b", 2, "not valid YAML"),
                arguments("name: a\n---\nname: b", 3, "a second YAML document"),
                arguments("limits: {disk: 1.5gb}", 1, "disk must be a whole number"),
                arguments("limits: {disk: -1}", 1, "disk must be a whole number"),
                arguments("limits: {disk: 0}", 1, "more than 0"),
                arguments("limits: {disk: 99999999999tb}", 1, "must be below"),
                arguments("listeners: tcp://a:1", 1, "listeners must be a list"),
                arguments("listeners: []", 1, "listeners is empty"),
                arguments("listeners: ['a:1']", 1, "auto://HOST:PORT or ws://HOST:PORT"),
                arguments("listeners: ['tcp://a:65536']", 1, "a port from 0 to 65535"),
                arguments("listeners: ['tcp://a:1?soLinger=1']", 1, "unknown listener option"),
                arguments("listeners:\n- tcp://a:1\n- stomp://a:1", 3, "two listeners use a:1"),
                arguments("listeners: ['tcp://a:1?needClientAuth=true']", 1, "needClientAuth needs a scheme with TLS"),
                arguments("http: https://a:1?maximumConnections=1", 1, "no options but needClientAuth"),
                arguments("listeners: ['ssl://a:1?enabledProtocols=']", 1, "names with commas between them"),
                arguments("tls: {certificate: a, key-store: b}", 1, "either certificate or key-store"),
                arguments("tls: {key: a}", 1, "key needs the key certificate"),
                arguments("cluster: {node: a}", 1, "cluster needs the key members"),
                arguments("cluster: {node: d, members: {a: 'h:1'}}", 1, "node must be one of the members (a), not 'd'"),
                arguments("cluster: {node: a, members: {a: h}}", 1, "a must be HOST:PORT"),
                arguments("cluster: {node: a, members: {a: 'h:0'}}", 1, "a must be HOST:PORT"),
                arguments(
                        "cluster: {node: a, members: {a: '0.0.0.0:1'}}", 1, "an address that the other nodes can dial"),
                arguments("cluster: {node: a, members: {a: 'h:1', b: 'h:1'}}", 1, "two members have the address h:1"),
                arguments("cluster: {node: a, members: {'a b': 'h:1'}}", 1, "a node's name must be up to 63 letters"),
                arguments("cluster: {node: a, members: {a: 'h:1'}, url: 'h:8161'}", 1, "url must be http://HOST:PORT"),
                arguments("cluster: {node: a, members: {a: 'h:1'}, election-timeout: 5ms}", 1, "from 100ms to 1m"),
                arguments(
                        "cluster: {node: a, members: {a: 'h:1'}, tls: {certificate: a.pem}}",
                        1,
                        "and ca or trust-store"),
                arguments(entry + "rebalance: maybe", 3, "rebalance must be true or false"),
                arguments(entry + "retry: {}\n    delivery: at-most-once", 3, "cannot be combined with at-most-once"),
                arguments(entry + "retry:", 3, "write {} for the defaults"),
                arguments(entry + "retry: 3", 3, "'key: value' pairs (attempts, delay"),
                arguments(entry + "retry: {attempts: 0}", 3, "attempts must be a whole number from 1"),
                arguments(entry + "retry: {delay: 500}", 3, "with ms, s, m, h or d"),
                arguments(entry + "retry: {multiplier: 0.5}", 3, "at least 1"),
                arguments(entry + "retry: {delay: 1m, max-delay: 1s}", 3, "max-delay is shorter than delay"),
                arguments(entry + "retry: {then: drop}", 3, "park or dead-letter"),
                arguments(entry + "ack-timeout: 999999999999d", 3, "from 1ms to 3650d"),
                arguments(entry + "retain: {count: 1}", 3, "retain is for topics"),
                arguments("destinations: [{topic: a, retain: {}}]", 1, "retain needs a bound"),
                arguments("destinations: [{topic: a, retain: {last: true, count: 2}}]", 1, "combined with count"),
                arguments(entry + "overflow: wait", 3, "overflow must be block or fail or drop, not 'wait'"),
                arguments("trace: {max-size: 10kb}", 1, "at least 1mb"),
                arguments("trace: {search: [group]}", 1, "'group' is always searchable"),
                arguments(entry + "pending-limit: 9", 3, "pending-limit is for topics"),
                arguments(entry + "dead-letter: {queue: a, prefix: b}", 3, "excludes prefix and suffix"),
                arguments(entry + "dead-letter: {prefix: ''}", 3, "gets its own dead letters"),
                arguments("composites:\n- {queue: a}", 2, "needs the key to"),
                arguments("composites:\n- {queue: a, to: [b.*]}", 2, "the name of one queue"),
                arguments("composites:\n- {queue: a, to: [{queue: b, selector: 'x >'}]}", 2, "selector"),
                arguments("virtual-topics: [{topic: a, prefix: '>'}]", 1, "no wildcard but *"),
                arguments("create: [topic://a.>]", 1, "the name of one topic"),
                arguments("limits: {memory: 100%}", 1, "from 1% to 99%"),
                arguments("listeners: ['tcp://a:1?maximumConnections=0']", 1, "a whole number from 1"),
                arguments("destinations: &self [*self]", 1, "an alias inside its own anchor"),
                arguments(entry + "topic: a", 2, "exactly one of the keys queue and topic"),
                arguments(entry + "dead-letter: dlq.*", 3, "the name of one queue"),
                arguments("destinations:\n  - queue: >\n    overflow: fail", 2, "quotes around a lone \">\""),
                arguments("destinations:\n  - queue: *.eu", 2, "starts with * needs quotes"),
                arguments("destinations:\n  - queue: orders*", 2, "stand alone between dots"),
                arguments("destinations:\n  - queue: a.>.b", 2, "only as its last part"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void aMistakeIsNamedWithItsFileAndLine(String yaml, int line, String cause) {
        assertThatThrownBy(() -> load(yaml))
                .isInstanceOf(ConfigException.class)
                .hasMessageStartingWith(folder.resolve("waybill.yaml") + ":" + line + ": ")
                .hasMessageContaining(cause);
    }

    private BrokerConfig load(String yaml) throws Exception {
        return ConfigLoader.load(List.of(Files.writeString(folder.resolve("waybill.yaml"), yaml)), Flags.NONE);
    }
}
