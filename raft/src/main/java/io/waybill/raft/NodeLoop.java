package io.waybill.raft;

import io.waybill.cluster.NodeSurroundings;
import io.waybill.config.ClusterConfig;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The life of a node, on its one thread: get the cluster's store, then follow or lead until the stop. */
final class NodeLoop {
    private static final Logger LOG = LoggerFactory.getLogger(NodeLoop.class);

    /** A follower stores what has been committed this often, with one sync. Nothing waits for that. */
    private static final long STEP_MS = 20;

    private static final long RETRY_MS = 200;
    private static final long PURGE_EVERY_NS = TimeUnit.MILLISECONDS.toNanos(250);

    /** The log that is kept for others takes at most this part of the disk. For a copy it may take as much as is left free. */
    private static final int KEPT_PART_OF_DISK = 8;

    private static final long MIN_FREE_BYTES = 128 << 20;

    final NodeFolder folder;
    final Replication replication;
    final Membership membership;
    final Peers peers;

    private final ClusterConfig config;
    private final NodeSurroundings around;
    private final @Nullable GrpcTlsConfig tls;
    private final Incoming incoming;
    private final PeerService service;
    private final Queue<NodeThread.Work> errands = new ConcurrentLinkedQueue<>();
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile Presence.Stage stageWithoutStore = Presence.Stage.UNFORMED;

    /** The last record of the store, if it is still a single broker's. */
    private volatile long singleSequence;

    private volatile @Nullable Consensus consensus;
    private volatile boolean stopping;
    private @Nullable NodePort port;
    private @Nullable LogMachine machine;
    private CompletableFuture<?> purge = CompletableFuture.completedFuture(null);
    private long purgedAtNs;
    private String lastWait = "";

    NodeLoop(ClusterConfig config, NodeSurroundings around) throws IOException {
        this.config = config;
        this.around = around;
        folder = new NodeFolder(around.dataFolder(), around.name(), config.node());
        tls = RatisSettings.tls(around.tls());
        incoming = new Incoming(folder);
        replication = new Replication(around, this::wake);
        membership = new Membership(folder);
        peers = new Peers(tls, Math.max(1_000, 2 * config.electionTimeoutMs()));
        service = new PeerService(this::presence, replication);
    }

    @Nullable
    Consensus consensus() {
        return consensus;
    }

    Presence presence() {
        Consensus running = consensus;
        List<Seat> seats = running == null ? List.of() : running.seats();
        return new Presence(
                folder.card(),
                config.address().toString(),
                around.url().get(),
                stage(running),
                singleSequence > 0,
                running == null ? 0 : running.term(),
                replication.marks().stored().index(),
                seats.isEmpty() ? configuredSeats() : seats,
                membership.invited(),
                running != null && running.isChanging());
    }

    CompletableFuture<Survey> survey() {
        return Survey.take(
                this::presence, configuredSeats().stream().map(Seat::address).toList(), peers);
    }

    /** Has the node's thread do it. */
    void send(NodeThread.Work errand) {
        errands.add(errand);
        wake();
    }

    void stop() {
        stopping = true;
        wake();
    }

    /** Opens the store and the port, after finishing any replacement of the store that was under way. */
    void open() throws IOException {
        incoming.install();
        Mark saved = folder.hasStore() ? folder.mark() : null;
        long sequence = replication.open(saved == null ? Mark.start(0) : saved);
        singleSequence = saved == null ? sequence : 0;
        if (singleSequence > 0 && folder.card().cluster() != null) {
            throw new IOException("the folder " + folder.path + " lacks a file. " + NodeFolder.START_AFRESH);
        }
        if (port == null) {
            port = new NodePort(config, folder, tls, service);
        }
        if (saved == null) {
            port.open();
        } else {
            machine = new LogMachine(folder, replication.marks(), this::wake, around.failed());
            consensus = port.join(machine);
        }
    }

    void close() throws IOException {
        consensus = null;
        try {
            replication.close();
        } finally {
            if (port != null) {
                port.close();
                port = null;
            }
        }
    }

    void run() throws IOException, InterruptedException {
        Formation formation = new Formation();
        while (!stopping) {
            Consensus running = consensus;
            if (running == null) {
                form(formation);
            } else {
                step(running);
            }
            wakeUps.tryAcquire(running == null ? RETRY_MS : STEP_MS, TimeUnit.MILLISECONDS);
            wakeUps.drainPermits();
        }
    }

    private void wake() {
        wakeUps.release();
    }

    private void step(Consensus running) throws IOException, InterruptedException {
        try {
            replication.step(running);
        } catch (IOException | IllegalStateException e) {
            if (running.isAlive()) {
                throw e;
            }
        }
        for (NodeThread.Work errand = errands.poll(); errand != null; errand = errands.poll()) {
            errand.run();
        }
        service.closeIdleCopies();
        purgeIfDue(running);
        LogMachine.Shortfall shortfall = Objects.requireNonNull(machine).takeShortfall();
        if (shortfall != null) {
            catchUp(shortfall, running);
        } else if (!running.isAlive()) {
            // It does so when it takes itself for no member. Whether that is so, Membership finds out.
            LOG.warn("Ratis has stopped, and is started again");
            restart();
        }
    }

    /** The port stays open, unless the node has taken a new id. */
    private void restart() throws IOException {
        if (port != null && port.id.equals(folder.card().id())) {
            consensus = null;
            replication.close();
            port.leave();
        } else {
            close();
        }
        open();
    }

    private void purgeIfDue(Consensus running) throws IOException {
        if (!purge.isDone() || System.nanoTime() - purgedAtNs < PURGE_EVERY_NS) {
            return;
        }
        purgedAtNs = System.nanoTime();
        long freeBytes = folder.usableBytes();
        long keep = freeBytes < MIN_FREE_BYTES
                ? 0
                : Math.min(config.keepLogBytes(), folder.totalBytes() / KEPT_PART_OF_DISK);
        replication
                .marks()
                .release(running.slowestIndex(), keep, freeBytes < MIN_FREE_BYTES ? 0 : Math.max(keep, freeBytes));
        if (!replication.marks().released().equals(folder.mark())) {
            purge = running.purge();
        }
    }

    /** Ratis takes no entries until the shortfall is answered, so the log stands still meanwhile. */
    private void catchUp(LogMachine.Shortfall shortfall, Consensus running) throws IOException, InterruptedException {
        if (replication.marks().stored().index() + 1 >= shortfall.firstIndex()) {
            // The leader only thinks so, and learns better from this node's snapshot.
            if (shortfall.firstIndex() > 0) {
                replication.marks().releaseAll();
            }
            shortfall.answer().complete(null);
            return;
        }
        Presence source = survey().join().leader();
        boolean copied = source != null
                && copy(source, mark -> {
                    // A new leader may have all that this node lacks, and then the log here must stay.
                    if (mark.index() > replication.marks().stored().index()) {
                        incoming.accept(mark, running.has(mark));
                    }
                });
        if (copied) {
            restart();
        } else {
            TimeUnit.MILLISECONDS.sleep(RETRY_MS);
            shortfall.answer().complete(null);
        }
    }

    private void form(Formation formation) throws IOException {
        Formation.Step step = formation.decide(survey().join(), System.nanoTime());
        if (step instanceof Formation.Join join) {
            join(join.source());
        } else if (step instanceof Formation.Found) {
            found(formation);
        } else if (step instanceof Formation.Wait wait) {
            explain("This node is not in a cluster yet: " + wait.why());
        }
    }

    /** It says so first and then looks again, so that two nodes cannot both go ahead unseen by each other. */
    private void found(Formation formation) throws IOException {
        stageWithoutStore = Presence.Stage.FOUNDING;
        if (formation.decide(survey().join(), System.nanoTime()) instanceof Formation.Found found) {
            folder.save(Mark.start(singleSequence));
            folder.save(folder.card().in(UUID.randomUUID(), found.seats()).withVote());
            LOG.info("This node founds the cluster{}", singleSequence > 0 ? ", with the data that it holds" : "");
            restart();
        } else {
            stageWithoutStore = Presence.Stage.UNFORMED;
        }
    }

    private void join(Presence source) throws IOException {
        Card card = folder.card()
                .in(
                        Objects.requireNonNull(source.card().cluster()),
                        source.card().founders());
        folder.forgetMark();
        folder.save(card);
        boolean copied = copy(source, mark -> {
            if (card.isFounder()) {
                // A founder's seat is held from the log's first entry on, or it is taken anew.
                folder.save(mark.isStart() ? card.withVote() : card.withFreshId());
            }
            incoming.accept(mark, false);
        });
        if (copied) {
            restart();
        }
    }

    private interface Acceptance {
        void of(Mark mark) throws IOException;
    }

    private boolean copy(Presence source, Acceptance acceptance) throws IOException {
        Mark mark;
        try (Download download = new Download(peers, presence(), source, () -> stopping)) {
            download.saveTo(incoming);
            mark = download.mark;
        } catch (IOException e) {
            explain("Cannot copy the store of node " + source.node() + ": " + e.getMessage());
            incoming.discard();
            return false;
        }
        acceptance.of(mark);
        lastWait = "";
        return true;
    }

    private void explain(String wait) {
        if (!wait.equals(lastWait)) {
            lastWait = wait;
            LOG.info("{}", wait);
        }
    }

    private Presence.Stage stage(@Nullable Consensus running) {
        if (running == null) {
            return folder.hasStore() ? Presence.Stage.FOLLOWING : stageWithoutStore;
        }
        if (running.leads() && replication.isServing()) {
            return Presence.Stage.SERVING;
        }
        return running.follows() ? Presence.Stage.FOLLOWING : Presence.Stage.CAMPAIGNING;
    }

    private List<Seat> configuredSeats() {
        return config.members().entrySet().stream()
                .map(member -> new Seat(
                        NodeId.vacant(member.getKey()), member.getValue().toString()))
                .toList();
    }
}
