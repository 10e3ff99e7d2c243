package io.waybill.core.text;

/** Counts as a sentence wants them. */
public final class Words {

    private Words() {}

    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    public static String times(int count) {
        return count == 1 ? "once" : count == 2 ? "twice" : count + " times";
    }
}
