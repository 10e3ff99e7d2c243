package io.waybill.bench.check;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SequenceCheckTest {
    @Test
    void groupsMayInterleaveHoweverUnevenlyTheProducersShareThem() {
        GroupPlan plan = new GroupPlan(16, 1_000);
        SequenceCheck check = new SequenceCheck(plan);
        long[] sent = new long[plan.producers()];
        for (int producer = 0; producer < plan.producers(); producer++) {
            sent[producer] = 37L * producer;
            for (long index = 0; index < sent[producer]; index++) {
                check.delivered(plan.groupOf(producer, index), plan.sequenceOf(producer, index));
            }
        }

        assertThat(check.faults(sent)).isEqualTo(DeliveryFaults.CLEAN);
    }

    @Test
    void aGapIsALoss() {
        assertThat(faultsOfFourSent(0, 3)).isEqualTo(new DeliveryFaults(2, 0, 0, 0));
    }

    @Test
    void aMissingLastMessageIsALoss() {
        assertThat(faultsOfFourSent(0, 1, 2)).isEqualTo(new DeliveryFaults(1, 0, 0, 0));
    }

    @Test
    void aSecondDeliveryIsADuplicate() {
        assertThat(faultsOfFourSent(0, 1, 2, 1, 3)).isEqualTo(new DeliveryFaults(0, 1, 0, 0));
    }

    @Test
    void anOvertakenMessageIsOutOfOrderAndNotLost() {
        assertThat(faultsOfFourSent(0, 2, 1, 3)).isEqualTo(new DeliveryFaults(0, 0, 1, 0));
    }

    @Test
    void aDuplicateDoesNotMakeUpForALoss() {
        assertThat(faultsOfFourSent(0, 1, 1, 3)).isEqualTo(new DeliveryFaults(1, 1, 0, 0));
    }

    @Test
    void messagesThatWereNeverSentDoNotMakeUpForALoss() {
        assertThat(faultsOfFourSent(0, 1, 2, 7, -1, Integer.MAX_VALUE)).isEqualTo(new DeliveryFaults(1, 0, 0, 3));
    }

    @Test
    void onlyAFirstDeliveryCountsAsProgress() {
        SequenceCheck check = new SequenceCheck(new GroupPlan(1, 1));

        assertThat(check.delivered(0, 1)).isTrue();
        assertThat(check.delivered(0, 0)).isTrue();
        assertThat(check.delivered(0, 0)).isFalse();
        assertThat(check.delivered(5, 0)).isFalse();
    }

    private static DeliveryFaults faultsOfFourSent(int... deliveredSequences) {
        SequenceCheck check = new SequenceCheck(new GroupPlan(1, 1));
        for (int sequence : deliveredSequences) {
            check.delivered(0, sequence);
        }
        return check.faults(new long[] {4});
    }
}
