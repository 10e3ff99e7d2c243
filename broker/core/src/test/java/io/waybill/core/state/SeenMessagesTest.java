package io.waybill.core.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.core.message.MessageId;
import org.junit.jupiter.api.Test;

class SeenMessagesTest {

    private static final MessageId ID = new MessageId("ID:till:1:1", 7);

    @Test
    void anIdStaysItsUsersThroughACheckpoint() {
        SeenMessages before = new SeenMessages();
        before.add(ID, "ada");
        // This one spells the other's entry in the checkpoint.
        before.add(new MessageId(ID.producer() + "\0sam", ID.sequence()), "mallory");

        SeenMessages after = new SeenMessages();
        after.restore(before.image());

        assertThat(after.contains(ID, "ada")).isTrue();
        assertThat(after.contains(ID, "sam")).isFalse();
        assertThat(after.contains(ID, null)).isFalse();
    }
}
