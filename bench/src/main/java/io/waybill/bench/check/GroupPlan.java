package io.waybill.bench.check;

/**
 * Which message goes to which group. Each group belongs to one producer, which serves its groups in turn, so the
 * right order is known without the producers having to agree on anything.
 */
public record GroupPlan(int producers, int groups) {
    public GroupPlan {
        if (producers < 1 || groups < producers) {
            throw new IllegalArgumentException(groups + " groups cannot be shared by " + producers + " producers");
        }
    }

    /** The group of a producer's message, where {@code index} counts that producer's messages from 0. */
    public int groupOf(int producer, long index) {
        return producer + producers * (int) (index % groupsOf(producer));
    }

    /** That message's place in its group, from 0. */
    public int sequenceOf(int producer, long index) {
        return Math.toIntExact(index / groupsOf(producer));
    }

    /** How many messages a group was sent, given how many each producer sent in all. */
    public int sentTo(int group, long[] sentByProducer) {
        int producer = group % producers;
        int owned = groupsOf(producer);
        int turn = group / producers;
        return Math.toIntExact((sentByProducer[producer] + owned - 1 - turn) / owned);
    }

    private int groupsOf(int producer) {
        return (groups + producers - 1 - producer) / producers;
    }
}
