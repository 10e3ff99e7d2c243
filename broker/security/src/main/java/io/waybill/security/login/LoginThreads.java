package io.waybill.security.login;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Where logins are checked. Each thread starts when it is first needed. The queues hold no more than one task for each
 * connection that is logging in, and what comes after {@link #close} is dropped.
 */
final class LoginThreads implements LoginThrottle.Timeline, AutoCloseable {

    /** A flood of guesses can take this many cores from messaging. */
    private static final int HASHERS = 1;

    /** A login module may wait for a directory server. */
    private static final int MODULE_CALLERS = 4;

    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, named("waybill-login"), new ThreadPoolExecutor.DiscardPolicy());
    private final ThreadPoolExecutor hashers = pool(HASHERS, "waybill-login-hash");
    private final ThreadPoolExecutor modules = pool(MODULE_CALLERS, "waybill-login-jaas");

    Executor hashers() {
        return hashers;
    }

    Executor modules() {
        return modules;
    }

    @Override
    public long nowMs() {
        return NANOSECONDS.toMillis(System.nanoTime());
    }

    @Override
    public void after(long delayMs, Runnable task) {
        var unused = timer.schedule(task, delayMs, MILLISECONDS);
    }

    @Override
    public void close() {
        timer.shutdownNow();
        hashers.shutdownNow();
        modules.shutdownNow();
    }

    private static ThreadPoolExecutor pool(int size, String name) {
        return new ThreadPoolExecutor(
                size,
                size,
                0,
                MILLISECONDS,
                new LinkedBlockingQueue<>(),
                named(name),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    private static ThreadFactory named(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            // JAAS finds its modules through this loader.
            thread.setContextClassLoader(LoginThreads.class.getClassLoader());
            return thread;
        };
    }
}
