package io.waybill.simulation.process;

import java.util.ArrayDeque;
import java.util.concurrent.Executor;

/**
 * The broker's threads, as queues of tasks. One can be overtaken in the middle of a task: at a disk operation, tasks of
 * the others run on top of it.
 */
final class SimulatedThreads {

    final class Worker implements Executor {
        private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
        private boolean busy;

        @Override
        public void execute(Runnable task) {
            if (!shutDown) {
                tasks.addLast(task);
            }
        }

        boolean isBusy() {
            return busy;
        }

        boolean hasTask() {
            return !tasks.isEmpty();
        }

        void runNext() {
            run(tasks.removeFirst());
        }

        void run(Runnable task) {
            Worker overtaken = current;
            current = this;
            busy = true;
            try {
                task.run();
            } finally {
                busy = false;
                current = overtaken;
            }
        }
    }

    final Worker engine = new Worker();
    final Worker writer = new Worker();
    final Worker reader = new Worker();
    final Worker upkeep = new Worker();

    /** Null during the start and the close. */
    Worker current;

    /** Tasks that are queued still run, and new ones are discarded. */
    boolean shutDown;

    /** Monitors do not exclude on a single thread, so the one that reading and compaction share is kept here. */
    boolean canRun(Worker worker) {
        return !worker.busy && worker.hasTask() && !(worker == upkeep && reader.busy);
    }
}
