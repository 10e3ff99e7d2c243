package io.waybill.config.settings;

import io.waybill.config.BrokerConfig;
import io.waybill.config.ClusterConfig;
import io.waybill.config.Flags;
import io.waybill.config.FlowSettings;
import io.waybill.config.HttpAddress;
import io.waybill.config.ListenerConfig;
import io.waybill.config.MonitoringConfig;
import io.waybill.config.NetworkConnector;
import io.waybill.config.Protocol;
import io.waybill.core.policy.BrokerLimits;
import io.waybill.core.policy.BrokerPolicy;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.Policies;
import io.waybill.core.policy.TracePolicy;
import io.waybill.security.TlsConfig;
import io.waybill.security.settings.SecuritySettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A configuration in the making. It starts as the defaults; the files, then the flags, write over it. */
public final class ConfigBuilder {

    public static final Path DEFAULT_DATA = Path.of("data");

    private static final String LOOPBACK = "127.0.0.1";
    static final HttpAddress DEFAULT_HTTP = new HttpAddress(LOOPBACK, 8161);

    /** Well above what an idle queue takes, so that most of the heap is left for messages. */
    private static final long HEAP_BYTES_PER_BACKLOG = 8 << 10;

    private final long maxHeapBytes = Runtime.getRuntime().maxMemory();
    private final List<DestinationRule> rules = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    private String name = "localhost";
    private Path dataDirectory = DEFAULT_DATA;
    private List<ListenerConfig> listeners =
            List.of(defaultListener(Protocol.OPENWIRE), defaultListener(Protocol.STOMP));
    private HttpAddress http = DEFAULT_HTTP;
    private TlsConfig tls = TlsConfig.NONE;
    private MonitoringConfig monitoring = MonitoringConfig.DEFAULT;
    private long memoryBytes = defaultMemoryBytes();
    private long diskBytes = DestinationPolicy.UNLIMITED;
    private TracePolicy trace = TracePolicy.DEFAULT;
    private SecuritySettings security = SecuritySettings.NONE;
    private List<NetworkConnector> network = List.of();
    private BrokerPolicy broker = BrokerPolicy.DEFAULT;
    private FlowSettings flows = FlowSettings.NONE;
    private @Nullable ClusterConfig cluster;

    public void name(String name) {
        this.name = name;
    }

    public void dataDirectory(Path dataDirectory) {
        this.dataDirectory = dataDirectory;
    }

    /** Replaces the listeners so far, even with none: a file that asks for TLS only must not get the defaults. */
    public void listeners(List<ListenerConfig> listeners) {
        this.listeners = List.copyOf(listeners);
    }

    public void http(HttpAddress http) {
        this.http = http;
    }

    public void tls(TlsConfig tls) {
        this.tls = tls;
    }

    public void monitoring(MonitoringConfig monitoring) {
        this.monitoring = monitoring;
    }

    public void memoryBytes(long memoryBytes) {
        this.memoryBytes = memoryBytes;
    }

    public void diskBytes(long diskBytes) {
        this.diskBytes = diskBytes;
    }

    public void broker(BrokerPolicy broker) {
        this.broker = broker;
    }

    public SecuritySettings security() {
        return security;
    }

    public void security(SecuritySettings security) {
        this.security = security;
    }

    public void network(List<NetworkConnector> network) {
        this.network = List.copyOf(network);
    }

    public TracePolicy trace() {
        return trace;
    }

    public void trace(TracePolicy trace) {
        this.trace = trace;
    }

    public void flows(FlowSettings flows) {
        this.flows = flows;
    }

    public void cluster(ClusterConfig cluster) {
        this.cluster = cluster;
    }

    /** As the rules so far have them. */
    public Policies policies() {
        return new RulePolicies(rules, broker);
    }

    public void add(DestinationRule rule) {
        rules.add(rule);
    }

    public void warn(SourceLine place, String warning) {
        warn(place + ": " + warning);
    }

    public void warn(String line) {
        warnings.add(line);
    }

    public BrokerConfig finish(Flags flags) {
        dataDirectory = Objects.requireNonNullElse(flags.data(), dataDirectory);
        movePort(Protocol.OPENWIRE, flags.openwirePort());
        movePort(Protocol.STOMP, flags.stompPort());
        http = new HttpAddress(http.host(), Objects.requireNonNullElse(flags.httpPort(), http.port()), http.tls());
        moveHost(flags.host());
        if (listeners.isEmpty()) {
            warnings.add("no listener is left that this version can open, so no messaging client can connect");
        }
        if (memoryBytes >= maxHeapBytes) {
            warnings.add("limits.memory is not below the heap of " + (maxHeapBytes >> 20)
                    + "mb, so a quarter of the heap is used instead; lower it, or raise -Xmx in JAVA_OPTS");
            memoryBytes = defaultMemoryBytes();
        }
        return new BrokerConfig(
                name,
                dataDirectory.toAbsolutePath(),
                listeners,
                http,
                tls,
                monitoring,
                policies(),
                new BrokerLimits(memoryBytes, diskBytes, Math.toIntExact(maxHeapBytes / HEAP_BYTES_PER_BACKLOG)),
                trace,
                security,
                network,
                flows,
                cluster,
                warnings);
    }

    /**
     * A port flag names the one port of its protocol: the first such listener moves there, or one is added. It means a
     * TLS listener only where the protocol has no plain one, so it never opens a plain port beside TLS.
     */
    private void movePort(Protocol protocol, @Nullable Integer port) {
        if (port == null) {
            return;
        }
        List<ListenerConfig> result = new ArrayList<>();
        boolean moved = false;
        boolean anyPlain = listeners.stream().anyMatch(each -> each.protocol() == protocol && each.tls() == null);
        for (ListenerConfig listener : listeners) {
            if (listener.protocol() != protocol || (anyPlain && listener.tls() != null)) {
                result.add(listener);
            } else if (!moved) {
                result.add(listener.at(listener.host(), port));
                moved = true;
            } else {
                warnings.add(listener.address()
                        + " is not opened, because the command line names the port for its protocol");
            }
        }
        if (!moved) {
            result.add(new ListenerConfig(protocol, LOOPBACK, port));
        }
        listeners = result;
    }

    /** HTTP stays where it is: only the {@code http} key may take it off loopback. */
    private void moveHost(@Nullable String flag) {
        if (flag == null) {
            return;
        }
        String host = flag.startsWith("[") && flag.endsWith("]") ? flag.substring(1, flag.length() - 1) : flag;
        listeners = listeners.stream()
                .map(old -> old.at(host, old.port()))
                .distinct()
                .toList();
    }

    private long defaultMemoryBytes() {
        return maxHeapBytes / 4;
    }

    private static ListenerConfig defaultListener(Protocol protocol) {
        return new ListenerConfig(protocol, LOOPBACK, protocol.defaultPort());
    }
}
