package io.waybill.core.engine.admin;

import static io.waybill.core.state.Entries.NONE;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.LongArrayList;
import io.waybill.core.engine.runtime.MessageLoader;
import io.waybill.core.engine.runtime.Steps;
import io.waybill.core.engine.runtime.WorkBudget;
import io.waybill.core.message.Destination;
import io.waybill.core.state.Backlog;
import io.waybill.core.state.BrokerState;
import io.waybill.core.state.Entries;
import io.waybill.core.state.Entry;
import java.util.ArrayDeque;

/**
 * Searches all that the broker holds, newest first in each backlog. The searches take turns, and only one step reads at
 * a time, so that many of them cost other clients no more than one.
 */
final class HeldSearches {

    private static final int PAGES_PER_STEP = 32;
    private static final int READS_PER_STEP = 512;
    private static final int READ_BYTES_PER_STEP = 1 << 20;

    /** A message can move to a backlog that has been searched, so further passes look at what has come in meanwhile. */
    private static final int MAX_PASSES = 3;

    /** A message that is read as if a topic held it keeps the destination that it was sent to. */
    private static final Destination AS_SENT = Destination.topic(">");

    private record Stretch(Entries entries, long fromPosition, long untilPosition) {}

    private final BrokerState state;
    private final MessageLoader loader;
    private final ArrayDeque<Search> waiting = new ArrayDeque<>();
    private final WorkBudget work;
    private final Steps steps;
    private int reading;
    private boolean stepping;

    HeldSearches(BrokerState state, WorkBudget work, MessageLoader loader) {
        this.state = state;
        this.loader = loader;
        this.work = work;
        this.steps = new Steps(work, this::step);
    }

    void start(HeldFilter filter, Runnable done) {
        waiting.add(new Search(filter, done));
        if (reading == 0 && step()) {
            steps.soon();
        }
    }

    private boolean step() {
        Search search = reading == 0 ? waiting.poll() : null;
        stepping = true;
        if (search != null && search.step()) {
            waiting.add(search);
        }
        stepping = false;
        return reading == 0 && !waiting.isEmpty();
    }

    private final class Search {

        private final HeldFilter filter;
        private final Runnable done;
        private final ArrayDeque<Stretch> stretches = new ArrayDeque<>();
        /** For each backlog, the position up to which the passes so far reach. */
        private final IntLongHashMap reached = new IntLongHashMap();

        private int passes;
        private int reads;
        private long readBytes;

        Search(HeldFilter filter, Runnable done) {
            this.filter = filter;
            this.done = done;
            state.transactions().staged().forEach(each -> stretches.add(new Stretch(each, 0, Long.MAX_VALUE)));
        }

        /** Returns whether there is more to do. */
        boolean step() {
            reads = 0;
            readBytes = 0;
            for (int pages = 0; pages < PAGES_PER_STEP && mayReadMore(); pages++) {
                Stretch stretch = stretches.poll();
                if (stretch != null) {
                    searchLastPage(stretch);
                } else if (reading > 0) {
                    break;
                } else if (!planPass()) {
                    done.run();
                    return false;
                }
            }
            return true;
        }

        private boolean mayReadMore() {
            return reads < READS_PER_STEP && readBytes < READ_BYTES_PER_STEP;
        }

        private boolean planPass() {
            if (passes++ < MAX_PASSES) {
                for (Backlog backlog : state.backlogs().all()) {
                    long from = backlog.depth() == 0
                            ? backlog.nextPosition()
                            : reached.put(backlog.id(), backlog.nextPosition());
                    if (from < backlog.nextPosition()) {
                        stretches.add(new Stretch(backlog.entries(), from, backlog.nextPosition()));
                    }
                }
            }
            return !stretches.isEmpty();
        }

        private void searchLastPage(Stretch stretch) {
            Entries entries = stretch.entries();
            LongArrayList positions = new LongArrayList();
            long until = entries.visitPageBelow(stretch.untilPosition(), filter::mayWant, positions::add);
            work.charge(1 + positions.size() / 4);
            for (long position : positions.toArray()) {
                if (position >= stretch.fromPosition() && position < stretch.untilPosition()) {
                    if (!mayReadMore()) {
                        until = position + 1;
                        break;
                    }
                    readIfWanted(entries, position);
                }
            }
            if (until != NONE && until > stretch.fromPosition()) {
                stretches.addFirst(new Stretch(entries, stretch.fromPosition(), until));
            }
        }

        private void readIfWanted(Entries entries, long position) {
            Entry entry = entries.get(position);
            if (filter.mayWant(entry)) {
                reads++;
                readBytes += entry.size();
                reading++;
                loader.load(AS_SENT, entry, () -> entries.contains(position), content -> {
                    if (content != null) {
                        filter.consider(entry, content.message());
                    }
                    if (--reading == 0 && !stepping) {
                        steps.soon();
                    }
                });
            }
        }
    }
}
