package io.waybill.raft;

import io.waybill.cluster.NodeFailure;
import java.io.IOException;
import java.util.function.Consumer;

/** A thread whose failure stops the node. */
final class NodeThread {
    interface Work {
        void run() throws IOException, InterruptedException;
    }

    private NodeThread() {}

    static Thread start(String name, Work work, Consumer<Throwable> failed) {
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (IOException e) {
                        failed.accept(new NodeFailure(String.valueOf(e.getMessage()), e));
                    } catch (Throwable e) {
                        failed.accept(e);
                    }
                },
                name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
