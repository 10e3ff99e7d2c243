package io.waybill.cluster;

import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as one node sees it. Its components' names are those of the HTTP API.
 *
 * @param leader null while no node that it reaches serves clients
 * @param awaitsSecret whether it has a secret, and still takes calls without one for the sake of other members
 */
public record ClusterStatus(
        String name, String node, @Nullable String leader, long term, boolean awaitsSecret, List<Member> members) {

    public enum Role {
        LEADER,
        FOLLOWER,
        /** It asks for votes, or has won and is about to lead. */
        CANDIDATE,
        /** It has no vote yet. */
        JOINING,
        UNREACHABLE
    }

    /**
     * One node.
     *
     * @param lag how many entries it has stored fewer than the leader, or without one than the furthest node
     * @param format that in which it writes its store
     * @param trouble why it takes no part, or what else the operator must mend
     */
    public record Member(
            String node,
            String address,
            @Nullable URI url,
            Role role,
            @Nullable Long lag,
            @Nullable Integer format,
            @Nullable String trouble) {}
}
