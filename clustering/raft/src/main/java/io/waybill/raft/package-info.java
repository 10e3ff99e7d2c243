/**
 * A node of a cluster. Ratis elects the leader and replicates its records; this package connects that to the broker.
 * Start at {@link io.waybill.raft.RaftNode}.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.raft;

import org.jspecify.annotations.NullMarked;
