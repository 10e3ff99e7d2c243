package io.waybill.openwire.codec;

import io.waybill.core.message.Destination;
import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.openwire.codec.Command.ConsumerInfo;
import io.waybill.openwire.codec.Id.ConsumerId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What two brokers say to each other over a bridge, in either direction. */
public sealed interface PeerFrame {

    /** About how many bytes it takes on the wire, for sizing buffers. */
    default int estimatedBytes() {
        return 256;
    }

    /**
     * BrokerInfo. The broker that was dialled speaks first.
     *
     * @param properties the dialling broker's connector, in the format of a properties file
     */
    record Hello(
            String brokerId,
            String brokerName,
            boolean duplex,
            @Nullable String properties) implements PeerFrame {}

    /** What any client might say: a bridge opens a connection, a session, a producer and a consumer of advisories. */
    record ClientCommand(OpenWireRequest request) implements PeerFrame {
        public ClientCommand(Command command) {
            this(new OpenWireRequest(0, false, command));
        }
    }

    /**
     * An advisory, which tells of a consumer or a temporary destination.
     *
     * @param consumer null if it came as a plain message, as from the far half of Classic's duplex bridge
     */
    record Advisory(@Nullable ConsumerId consumer, Destination topic, MessageId id, Command subject)
            implements PeerFrame {}

    record AdvisoryAck(ConsumerId consumer, Destination topic, MessageId last, int count) implements PeerFrame {}

    /** BrokerSubscriptionInfo: a broker's durable subscriptions, those that are offline included. */
    record DurableSubscriptions(String brokerName, List<ConsumerInfo> subscriptions) implements PeerFrame {
        /** The longest array on the wire. */
        public static final int MAX_SUBSCRIPTIONS = Short.MAX_VALUE;
    }

    /**
     * A message that crosses.
     *
     * @param transfer null in Classic's protocol
     */
    record Forward(
            int requestId,
            boolean responseRequired,
            Message message,
            int deliveries,
            @Nullable TransferInfo transfer) implements PeerFrame {

        @Override
        public int estimatedBytes() {
            return 256 + message.size();
        }
    }

    /**
     * What a Waybill broker adds to a message for another.
     *
     * @param number of the transfer, or 0 if the message is confirmed by a {@link Response}
     * @param fansOut whether the receiver is to copy a topic's message to the queues of its virtual topics and composites
     */
    record TransferInfo(long number, boolean fansOut) {}

    /** {@code failure} is null on success. */
    record Response(int requestId, @Nullable RemoteError failure) implements PeerFrame {
        @Override
        public int estimatedBytes() {
            return failure == null ? 16 : 64 + failure.text().length();
        }
    }

    /** ConnectionError, which ends a bridge. */
    record Fatal(RemoteError failure) implements PeerFrame {}

    // The rest pass only between Waybill brokers.

    /** From a receiver: the transfers that it has stored, and those that it is done with. Both facts are on its disk. */
    record Progress(long[] stored, long[] done) implements PeerFrame {}

    /** From a receiver: these transfers wait for messages of their groups that it has itself transferred. */
    record Blocked(long[] transfers) implements PeerFrame {}

    /** From a sender: these transfers are settled on its disk, so it will not ask about them again. */
    record Forget(long[] transfers) implements PeerFrame {}

    /**
     * From a sender that has nothing more on its way.
     *
     * @param recall whether it wants these transfers back; if not, they are all that it has open
     */
    record Inquiry(boolean recall, long[] transfers) implements PeerFrame {}

    /**
     * The answer to an inquiry. A transfer that it does not list is still held.
     *
     * @param returned what never arrived or has now been given up, which may be more than was asked about
     * @param deliveries how often each of those was delivered
     */
    record Verdict(long[] done, long[] returned, long[] deliveries) implements PeerFrame {}

    /** Why the receiver is holding messages back; null once it no longer is. */
    record Trouble(@Nullable String reason) implements PeerFrame {}

    /** The sender's report of its homes, and the epoch of the last one that it has had over this link, or 0. */
    record HomeNews(byte[] report, long heardEpoch) implements PeerFrame {}

    record Question(int id, byte[] body) implements PeerFrame {}

    /** {@code body} is empty if there is an {@code error}. */
    record Answer(int id, byte[] body, @Nullable String error) implements PeerFrame {}
}
