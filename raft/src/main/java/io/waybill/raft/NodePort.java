package io.waybill.raft;

import io.waybill.config.ClusterConfig;
import io.waybill.config.NodeAddress;
import io.waybill.store.disk.LocalDisk;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ratis's server, which answers the other nodes. Until the node has the cluster's store it belongs to no group, and
 * only the {@link PeerService} answers.
 */
final class NodePort implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(NodePort.class);

    /** Held, because java.util.logging forgets a logger that nobody holds. gRPC logs each failed dial with a stack. */
    private static final java.util.logging.Logger GRPC_LOG =
            java.util.logging.Logger.getLogger("org.apache.ratis.thirdparty");

    private final RaftServer server;
    private @Nullable Consensus consensus;

    static {
        GRPC_LOG.setLevel(java.util.logging.Level.SEVERE);
        ExitUtils.disableSystemExit();
    }

    /** {@code machine} is null for a node without a store. */
    NodePort(
            ClusterConfig config,
            NodeFolder folder,
            @Nullable GrpcTlsConfig tls,
            PeerService peers,
            @Nullable LogMachine machine)
            throws IOException {
        Card card = folder.card();
        checkAddress(config.listen());
        LocalDisk.at(folder.log());
        Parameters parameters = new Parameters();
        if (tls != null) {
            GrpcConfigKeys.TLS.setConf(parameters, tls);
        }
        GrpcConfigKeys.Server.setServicesCustomizer(
                parameters, (grpc, types) -> grpc.addService(peers.definition()).intercept(new Doorman(card.id())));
        RaftGroup group = machine == null
                ? null
                : RaftGroup.valueOf(
                        RaftGroupId.valueOf(card.cluster()),
                        card.founders().stream().map(Seat::toRatis).toList());
        server = RaftServer.newBuilder()
                .setServerId(card.id().toRatis())
                .setProperties(RatisSettings.properties(config, folder.log()))
                .setParameters(parameters)
                .setStateMachineRegistry(unused -> machine)
                .setGroup(group)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
        try {
            server.start();
            consensus = group == null ? null : new Consensus(server, group.getGroupId());
        } catch (IOException | RuntimeException e) {
            close();
            throw new IOException(
                    "cannot open the cluster's log in " + folder.log() + ": " + Causes.words(e) + ". "
                            + NodeFolder.START_AFRESH,
                    e);
        }
    }

    @Nullable
    Consensus consensus() {
        return consensus;
    }

    @Override
    public void close() {
        try {
            server.close();
        } catch (IOException | RuntimeException e) {
            LOG.warn("Ratis did not stop cleanly: {}", Causes.words(e));
        }
    }

    /** Ratis reports a taken port with a stack, and only after it has opened its log. */
    private static void checkAddress(NodeAddress address) throws IOException {
        try (java.net.ServerSocket probe = new java.net.ServerSocket()) {
            probe.setReuseAddress(true);
            probe.bind(new InetSocketAddress(address.host(), address.port()));
        } catch (IOException e) {
            throw new IOException("cannot listen for the cluster on " + address + ": " + e.getMessage(), e);
        }
    }
}
