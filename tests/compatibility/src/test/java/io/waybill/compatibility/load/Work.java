package io.waybill.compatibility.load;

import java.util.ArrayList;
import java.util.List;

/** Sends and acknowledgements that take effect together or not at all: a transaction, or one step outside any. */
final class Work {

    /** What its client knows. */
    enum State {
        /** Nobody has asked for it to take effect. */
        OPEN,
        /** It was asked for, and no answer has come. */
        IN_DOUBT,
        DONE,
        UNDONE
    }

    final String name;
    final List<Letter> sent = new ArrayList<>();
    final List<Letter> taken = new ArrayList<>();
    State state = State.OPEN;

    /** Whether the broker has confirmed the first phase of XA. */
    boolean prepared;

    Work(String name) {
        this.name = name;
    }

    boolean mayHaveTakenEffect() {
        return state == State.IN_DOUBT || state == State.DONE;
    }

    @Override
    public String toString() {
        return name + " (" + (prepared ? "prepared, " : "") + state + ")";
    }
}
