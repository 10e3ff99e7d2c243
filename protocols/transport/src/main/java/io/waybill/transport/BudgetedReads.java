package io.waybill.transport;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelConfig;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.util.UncheckedBooleanSupplier;

/** Sizes one channel's reads as Netty does, or as the {@link RequestBudget} asks once that is spent. */
@SuppressWarnings("deprecation") // Netty has no other way to size reads.
final class BudgetedReads implements RecvByteBufAllocator {

    /** Netty's own number for a socket. */
    private static final int READS_IN_A_ROW = 16;

    private final RequestBudget budget;
    private boolean small;
    private int reads;

    BudgetedReads(RequestBudget budget) {
        this.budget = budget;
    }

    /** Whether Netty reads on although it was told to stop. On epoll it empties a socket whose peer has hung up. */
    boolean isOverrun() {
        return reads > (small ? 1 : READS_IN_A_ROW);
    }

    @Override
    public Handle newHandle() {
        return new BudgetedHandle((ExtendedHandle) new AdaptiveRecvByteBufAllocator()
                .maxMessagesPerRead(READS_IN_A_ROW)
                .newHandle());
    }

    private final class BudgetedHandle extends DelegatingHandle implements ExtendedHandle {

        private final ExtendedHandle usual;

        BudgetedHandle(ExtendedHandle usual) {
            super(usual);
            this.usual = usual;
        }

        @Override
        public void reset(ChannelConfig config) {
            super.reset(config);
            small = budget.wantsSmallReads();
            reads = 0;
        }

        @Override
        public ByteBuf allocate(ByteBufAllocator allocator) {
            return ++reads == 1 && small ? allocator.ioBuffer(budget.smallReadBytes()) : super.allocate(allocator);
        }

        @Override
        public boolean continueReading() {
            return !small && usual.continueReading();
        }

        @Override
        public boolean continueReading(UncheckedBooleanSupplier mayHaveMore) {
            return !small && usual.continueReading(mayHaveMore);
        }
    }
}
