package io.waybill.server.cli.migrate;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;

/** Counts a source's messages without taking any. OpenWire has no way to ask for a size, so it has to look at them. */
final class MessageCounter {

    /** From this count on there may be more, because a policy entry makes Classic end a browse there. */
    static final int EXACT_BELOW = 400;

    /** Classic reads into its memory whatever is counted. */
    private static final int MAX_COUNTED = 10_000;

    private static final long BROWSE_LIMIT_MS = 60_000;
    private static final long POLL_MS = 200;

    private MessageCounter() {}

    static boolean isEmpty(MigrationConnection classic, MigrationSource queue)
            throws MigrationException, InterruptedException {
        return browse(classic, queue, 1) == 0;
    }

    static int of(MigrationConnection classic, MigrationSource source) throws MigrationException, InterruptedException {
        if (source.isQueue()) {
            return browse(classic, source, MAX_COUNTED);
        }
        AtomicInteger count = new AtomicInteger();
        classic.release(classic.subscribe(source.consumer(MAX_COUNTED), dispatch -> count.incrementAndGet()));
        return count.get();
    }

    private static int browse(MigrationConnection classic, MigrationSource queue, int max)
            throws MigrationException, InterruptedException {
        AtomicInteger count = new AtomicInteger();
        CountDownLatch ended = new CountDownLatch(1);
        ConsumerInfo info = queue.consumer(max);
        info.setBrowser(true);
        ConsumerId browser = classic.subscribe(info, dispatch -> {
            if (dispatch.getMessage() == null || count.incrementAndGet() == max) {
                ended.countDown();
            }
        });
        for (long waitedMs = 0; !ended.await(POLL_MS, TimeUnit.MILLISECONDS); waitedMs += POLL_MS) {
            classic.checkAlive();
            if (waitedMs > BROWSE_LIMIT_MS) {
                classic.release(browser);
                throw new MigrationException.Refused("Classic does not finish showing it to a browser");
            }
        }
        classic.release(browser);
        return count.get();
    }
}
