package io.waybill.support.load;

import io.waybill.support.load.LoadContext.Phase;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * One fault after another under the load: mostly cuts of the clients' links, and between them the faults of one
 * topology. Without {@code -Dfaults.count} it is the short run of {@code mvn verify}.
 */
public final class FaultRun {

    /** A fault of a broker or a bridge. It tells the workload before it strikes, and has ended when it returns. */
    public record BrokerFault(String kind, Action action) {}

    public interface Action {
        void run() throws Exception;
    }

    private static final Integer COUNT = Integer.getInteger("faults.count");
    private static final String KINDS = System.getProperty("faults.kinds", ".*");
    private static final int CUTS_IN_A_LONG_RUN = 7;
    private static final int MIN_SURGE_MS = 100;
    private static final int MAX_SURGE_MS = 500;

    /** After so many the run has shown enough, and each costs a long wait. */
    private static final int MAX_STALLS = 3;

    public final long seed = Long.getLong("faults.seed", COUNT == null ? 1 : System.currentTimeMillis());
    public final SplittableRandom random = new SplittableRandom(seed);

    private final String name;
    private final Map<String, Integer> struck = new TreeMap<>();
    private final Deque<LinkFault> cutsToCome = new ArrayDeque<>();
    private final Deque<BrokerFault> faultsToCome = new ArrayDeque<>();
    private int done;

    public FaultRun(String name) {
        this.name = name;
    }

    public static boolean isShort() {
        return COUNT == null;
    }

    /**
     * Runs the faults and checks the history. A short run has each of the broker's faults once.
     *
     * @param cutsInAShortRun how many cuts of clients' links come before each of them
     */
    public void run(Workload workload, List<BrokerFault> faults, int cutsInAShortRun) throws Exception {
        List<BrokerFault> chosen =
                faults.stream().filter(fault -> fault.kind.matches(KINDS)).toList();
        int cuts = Integer.getInteger("faults.cuts", isShort() ? cutsInAShortRun : CUTS_IN_A_LONG_RUN);
        int count = isShort() ? faults.size() * (cuts + 1) : COUNT;
        Instant deadline = Instant.now().plusSeconds(Long.getLong("faults.seconds", Integer.MAX_VALUE));
        say("seed " + seed + ", " + count + " faults");
        workload.awaitProgress();
        while (done < count && Instant.now().isBefore(deadline) && workload.stalls() < MAX_STALLS) {
            done++;
            workload.enter(Phase.SURGE);
            Thread.sleep(random.nextInt(MIN_SURGE_MS, MAX_SURGE_MS));
            workload.enter(Phase.STEADY);
            if (chosen.isEmpty() || done % (cuts + 1) != 0) {
                cutClients(workload);
            } else {
                BrokerFault fault = next(faultsToCome, chosen);
                workload.awaitAmqpService();
                note(fault.kind, "");
                fault.action.run();
                workload.awaitProgress();
            }
        }
        say(done + " faults: " + struck);
        workload.finishAndCheck();
    }

    public void say(String line) {
        System.out.println(Instant.now() + " " + name + ": " + line);
    }

    /** Two cuts in three are followed by the next fault before the clients have recovered. */
    private void cutClients(Workload workload) throws Exception {
        LinkFault fault = next(cutsToCome, List.of(LinkFault.values()));
        boolean all = random.nextInt(3) == 0;
        List<ClientConnection> victims = workload.connections().stream()
                .filter(each -> all || random.nextInt(3) == 0)
                .filter(each -> each.survives(fault))
                .toList();
        Set<String> names = victims.stream().map(each -> each.name).collect(Collectors.toCollection(TreeSet::new));
        String whose = " of " + (all ? "all" : names.size()) + " connections";
        note(fault.name(), whose);
        workload.expectFault(done + ". " + fault + whose, names);
        victims.forEach(each -> each.wasCut = true);
        fault.strike(
                victims.stream().flatMap(each -> each.links.values().stream()).toList(), random);
        if (random.nextInt(3) == 0) {
            workload.awaitProgress();
        }
    }

    /** Every kind comes once before any comes again. */
    private <T> T next(Deque<T> toCome, List<T> kinds) {
        if (toCome.isEmpty()) {
            List<T> round = new ArrayList<>(kinds);
            Collections.shuffle(round, new Random(random.nextLong()));
            toCome.addAll(round);
        }
        return toCome.removeFirst();
    }

    private void note(String kind, String detail) {
        struck.merge(kind, 1, Integer::sum);
        say(done + ". " + kind + detail);
    }
}
