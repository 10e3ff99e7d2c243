package io.waybill.config;

import io.waybill.security.TlsConfig;
import java.net.URI;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One node's part in a cluster.
 *
 * @param members where the nodes reach each other. Once the cluster has formed, its own list counts
 * @param listen where this node binds
 * @param url this node's HTTP address as others should use it, if not the one that it binds
 * @param tls null if the nodes talk in the clear
 * @param secret null if they prove none
 * @param keepLogBytes the most log to keep for a node that is behind
 */
public record ClusterConfig(
        String node,
        Map<String, NodeAddress> members,
        NodeAddress listen,
        @Nullable URI url,
        @Nullable TlsConfig tls,
        @Nullable ClusterSecret secret,
        long electionTimeoutMs,
        long keepLogBytes) {

    public static final int MAX_MEMBERS = 9;

    /** What {@link #isNodeName} takes, for errors. */
    public static final String NODE_NAME_RULE = "up to 63 letters, digits, dots, dashes and underscores";

    private static final Pattern NODE_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");

    public ClusterConfig {
        members = Collections.unmodifiableMap(new TreeMap<>(members));
    }

    public static boolean isNodeName(String name) {
        return NODE_NAME.matcher(name).matches();
    }

    /** Where the other nodes reach this one. */
    public NodeAddress address() {
        return Objects.requireNonNull(members.get(node));
    }
}
