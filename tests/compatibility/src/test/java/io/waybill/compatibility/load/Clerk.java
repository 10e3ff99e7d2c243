package io.waybill.compatibility.load;

import io.waybill.compatibility.load.Work.State;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/**
 * An application that takes letters from one lane and sends new ones to all, in the same transaction if it has one. It
 * outlives its connections, and as a transaction manager would, it remembers the XA branch that it left undecided.
 */
final class Clerk {

    private static final int GROUPS_PER_LANE = 3;
    private static final int MAX_SENT_PER_UNIT = 4;
    private static final int MAX_TAKEN_PER_UNIT = 8;

    /** Nothing is sent to a lane that has this many undelivered, and the lagging lane keeps half as many. */
    private static final int MAX_UNDELIVERED = 200;

    private static final int MAX_SMALL_CHARS = 1000;

    interface Connector {
        Desk connect() throws Exception;
    }

    final String name;
    final Lane lane;
    private final Connector connector;
    private final History history;
    private final SplittableRandom random;
    private final Office.Pace pace;
    private Desk desk;
    private int units;

    /** Null once the broker has confirmed how it ended. */
    private Work work;

    Clerk(String name, Lane lane, Connector connector, History history, SplittableRandom random, Office.Pace pace) {
        this.name = name;
        this.lane = lane;
        this.connector = connector;
        this.history = history;
        this.random = random;
        this.pace = pace;
    }

    void connect() throws Exception {
        desk = connector.connect();
        history.count("connections", 1);
        if (desk instanceof XaDesk xa) {
            recover(xa);
        }
    }

    /** One unit of work. While {@code draining} it sends nothing. */
    void work(boolean draining) throws Exception {
        if (desk.isTransacted()) {
            begin();
            take(1 + random.nextInt(MAX_TAKEN_PER_UNIT), draining);
            for (int left = draining ? 0 : random.nextInt(MAX_SENT_PER_UNIT + 1); left > 0; left--) {
                send();
            }
            finish();
        } else {
            workOutsideTransactions(draining);
        }
        pause();
    }

    /** Now and then it ends its connection and makes another: with a goodbye, or in the middle of its work. */
    void perhapsReconnect() throws Exception {
        if (!oneIn(pace.unitsPerConnection())) {
            return;
        }
        // The broker may notice a cut socket only after the next connection has asked for the same client id.
        if (lane == Lane.DURABLE || random.nextBoolean()) {
            desk.leave();
        } else {
            begin();
            take(1, false);
            prepareIfXa();
        }
        disconnect();
        connect();
    }

    /** Call it also when the connection has failed. */
    void disconnect() throws Exception {
        if (work != null && work.state == State.OPEN && !work.prepared) {
            history.undoing(work);
        }
        if (desk != null) {
            desk.cut();
            desk = null;
        }
    }

    private void workOutsideTransactions(boolean draining) throws Exception {
        begin();
        history.asking(work);
        if (!draining) {
            send();
        }
        history.done(work);
        for (int left = MAX_TAKEN_PER_UNIT; left > 0; left--) {
            begin();
            take(1, draining);
            if (work.taken.isEmpty()) {
                return;
            }
            finish();
        }
    }

    private void begin() throws Exception {
        work = new Work(name + "/" + ++units);
        desk.begin(work);
    }

    private void take(int most, boolean draining) throws Exception {
        while (work.taken.size() < most
                && (lane != Lane.LAGGING || draining || history.undelivered(lane) > MAX_UNDELIVERED / 2)) {
            Optional<Desk.Delivery> next = desk.receive();
            if (next.isEmpty()) {
                return;
            }
            history.delivered(work, lane, next.get().text(), next.get().redelivered());
        }
    }

    private void send() throws Exception {
        Lane to = oneIn(12) ? Lane.LAGGING : oneIn(6) ? Lane.DURABLE : oneIn(3) ? Lane.STRICT : Lane.STICKY;
        String group = name + "-" + to + "-" + random.nextInt(GROUPS_PER_LANE);
        int chars = random.nextInt(to != Lane.LAGGING && oneIn(10) ? pace.maxLargeChars() : MAX_SMALL_CHARS);
        if (history.undelivered(to) < MAX_UNDELIVERED) {
            desk.send(history.write(work, to, group, chars));
        }
    }

    private void finish() throws Exception {
        if (!oneIn(4) && prepareIfXa()) {
            pause();
        }
        decide();
    }

    /** A branch with nothing in it would end at its prepare. */
    private boolean prepareIfXa() throws Exception {
        if (desk instanceof XaDesk xa && !(work.sent.isEmpty() && work.taken.isEmpty())) {
            xa.prepare();
            work.prepared = true;
        }
        return work.prepared;
    }

    private void decide() throws Exception {
        if (oneIn(8)) {
            history.undoing(work);
            rollBack();
        } else {
            history.asking(work);
            commit();
        }
    }

    private void rollBack() throws Exception {
        desk.rollBack();
        work = null;
    }

    private void commit() throws Exception {
        desk.commit();
        history.done(work);
        work = null;
    }

    private void recover(XaDesk xa) throws Exception {
        List<String> found = xa.recover().stream()
                .filter(each -> each.startsWith(name + "/"))
                .toList();
        boolean isThere = work != null && found.equals(List.of(work.name));
        boolean mustBeThere = work != null && work.prepared && work.state == State.OPEN;
        if (!isThere && (mustBeThere || !found.isEmpty())) {
            throw new AssertionError("After " + work + " the broker's prepared branches are " + found);
        }
        if (isThere) {
            history.count("XA branches recovered", 1);
            xa.resume(work);
            switch (work.state) {
                case OPEN -> decide();
                case UNDONE -> rollBack();
                case IN_DOUBT, DONE -> commit();
            }
        } else if (work != null && work.prepared && work.state == State.IN_DOUBT) {
            // Nothing but the commit that was asked for can have ended it.
            history.done(work);
        }
        work = null;
    }

    private void pause() throws InterruptedException {
        Thread.sleep(random.nextInt(2 * pace.pauseMs() + 1));
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }
}
