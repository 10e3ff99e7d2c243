package io.waybill.compatibility.load;

/** One message. A group has one sender, who numbers its letters upwards. */
final class Letter {

    final Lane lane;
    final String group;
    final int number;
    final Work sentIn;
    private final int fillerChars;

    /** Of its latest delivery, or null before the first. */
    Work takenIn;

    Letter(Lane lane, String group, int number, int fillerChars, Work sentIn) {
        this.lane = lane;
        this.group = group;
        this.number = number;
        this.fillerChars = fillerChars;
        this.sentIn = sentIn;
    }

    static String labelIn(String text) {
        return text.substring(0, Math.max(0, text.indexOf(' ')));
    }

    String label() {
        return group + "#" + number;
    }

    String text() {
        return label() + " " + Character.toString('a' + number % 26).repeat(fillerChars);
    }

    boolean wasDelivered() {
        return takenIn != null;
    }

    boolean isKnownToExist() {
        return sentIn.state == Work.State.DONE || wasDelivered();
    }

    boolean mayBeSettled() {
        return wasDelivered() && takenIn.mayHaveTakenEffect();
    }

    @Override
    public String toString() {
        return label() + ", sent in " + sentIn + (wasDelivered() ? ", taken in " + takenIn : "");
    }
}
