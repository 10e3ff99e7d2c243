package io.waybill.compatibility.history;

/** A message as the history knows it. One producer writes each group, and never uses a number twice. */
public record Letter(String destination, String group, int number) {
    private static final int MAX_REPEATS = 40;

    /** It follows from the rest, so a consumer can tell a damaged body, or another message's. */
    String body() {
        return (this + "\n").repeat(1 + Math.floorMod(number, MAX_REPEATS));
    }

    @Override
    public String toString() {
        return destination + "/" + group + "#" + number;
    }
}
