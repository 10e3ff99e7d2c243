package io.waybill.raft;

import io.waybill.config.ClusterConfig;
import io.waybill.config.ClusterSecret;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.thirdparty.io.grpc.InternalConfigurator;
import org.apache.ratis.thirdparty.io.grpc.InternalConfiguratorRegistry;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.ServerBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's use of {@code cluster.secret}, if it has one. A member that ran without a secret must go on working with
 * the members that still do, so its port is open until they have the secret too. Then it closes, for good.
 */
final class PeerAuthentication {
    private static final Logger LOG = LoggerFactory.getLogger(PeerAuthentication.class);

    /** A member that is down must not keep the port open, and one that only pauses must not be shut out. */
    static final long MAX_SILENCE_NS = TimeUnit.MINUTES.toNanos(1);

    private static final long WARN_EVERY_NS = TimeUnit.MINUTES.toNanos(1);

    private final NodeFolder folder;
    private final @Nullable ServerAuthInterceptor callers;
    private final @Nullable ClientAuthInterceptor answers;
    private volatile boolean open;

    // Only for the thread that calls review.
    private long neededAtNs;
    private long warnAtNs;

    PeerAuthentication(ClusterConfig config, NodeFolder folder, long nowNs) throws IOException {
        this.folder = folder;
        ClusterSecret secret = config.secret();
        open = secret != null && folder.hasStore() && !folder.requiresSecret();
        folder.requireSecret(secret != null && !open);
        HmacProofs proofs = secret == null ? null : new HmacProofs(secret);
        callers = proofs == null
                ? null
                : new ServerAuthInterceptor(proofs, config.address().toString(), this::isOpen);
        answers = proofs == null ? null : new ClientAuthInterceptor(proofs, this::isOpen);
        neededAtNs = nowNs;
        warnAtNs = nowNs;
    }

    /** Whether the node has a secret, and does not yet require it. */
    boolean isOpen() {
        return open;
    }

    /** Whether the node there has answered without the secret that this one has. */
    boolean lacksSecret(String address) {
        return answers != null && !answers.hasProved(address);
    }

    /** Call it last, so that the check comes first. */
    void checkCallers(ServerBuilder<?> server) {
        if (callers != null) {
            server.intercept(callers);
        }
    }

    /**
     * Ratis has no setting for the channels that it dials, so this holds for the whole JVM, which runs one node. gRPC
     * refuses a second call.
     */
    void checkAnswers() {
        ClientAuthInterceptor check = answers;
        if (check != null) {
            InternalConfiguratorRegistry.setConfigurators(List.of(new InternalConfigurator() {
                @Override
                public void configureChannelBuilder(ManagedChannelBuilder<?> channel) {
                    channel.intercept(check);
                }
            }));
        }
    }

    /** Closes the port once no member needs it open. */
    void review(ClusterView view, long nowNs) throws IOException {
        if (!open) {
            return;
        }
        List<ClusterMember> members = view.members();
        List<ClusterMember> awaited = members.stream()
                .filter(member -> view.at(member) == null || view.lacksSecret(member))
                .toList();
        if (2 * awaited.size() >= members.size() || awaited.stream().anyMatch(view::lacksSecret)) {
            neededAtNs = nowNs;
        }
        if (awaited.isEmpty() || nowNs - neededAtNs >= MAX_SILENCE_NS) {
            folder.requireSecret(true);
            open = false;
            LOG.info("The cluster's port requires cluster.secret from now on");
        } else if (nowNs - warnAtNs >= 0) {
            warnAtNs = nowNs + WARN_EVERY_NS;
            LOG.warn(
                    "SECURITY: the cluster's port still takes calls without cluster.secret, until these nodes have it too: {}",
                    String.join(", ", awaited.stream().map(ClusterMember::node).toList()));
        }
    }
}
