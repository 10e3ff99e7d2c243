package io.waybill.security.login;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.security.Credentials;
import io.waybill.security.LoginFailure;
import io.waybill.security.UserAccount;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Time is stepped by hand. */
class LoginThrottleTest implements LoginThrottle.Timeline {

    private record Timer(long dueMs, long number, Runnable task) {}

    private final PriorityQueue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::dueMs).thenComparingLong(Timer::number));
    private final List<Credentials> checked = new ArrayList<>();
    private final LoginThrottle throttle = new LoginThrottle(this, this::check);
    private long nowMs;
    private long timersSet;

    @Test
    void aRefusalTakesLongerEachTimeUpToALimit() {
        List<Long> waits = IntStream.range(0, 15)
                .mapToObj(i -> waitFor(attempt("a", "sam", "wrong")))
                .toList();

        assertThat(waits).startsWith(1000L, 1250L, 1500L).isSorted().endsWith(4000L, 4000L);
        assertThat(waitFor(attempt("a", "sam", "right"))).isZero();
        pass(601_000);
        assertThat(waitFor(attempt("a", "sam", "wrong"))).isEqualTo(1000);
    }

    @Test
    void guessingInParallelIsNoFasterAndHoldsUpNobodyElse() {
        for (int i = 0; i < 100; i++) {
            var unused = attempt("a", "sam", "guess " + i);
        }
        CompletableFuture<UserAccount> behindTheGuesses = attempt("a", "sam", "right");
        pass(999);
        assertThat(checked).hasSize(10);

        assertThat(waitFor(attempt("a", "ada", "right"))).isZero();
        assertThat(waitFor(attempt("b", "sam", "right"))).isZero();
        assertThat(waitFor(behindTheGuesses)).isEqualTo(9001);
        assertThat(behindTheGuesses.join().name()).isEqualTo("sam");
    }

    @Test
    void clientsThatRepeatAnOldPasswordDoNotHoldUpOneWithTheNew() {
        List<CompletableFuture<UserAccount>> outdated = IntStream.range(0, 100)
                .mapToObj(i -> attempt("a", "sam", "old"))
                .toList();

        assertThat(waitFor(attempt("a", "sam", "right"))).isEqualTo(LoginThrottle.PAUSE_AFTER_FAILURE_MS);
        assertThat(outdated).noneMatch(CompletableFuture::isDone);
    }

    @Test
    void whatCannotBeCheckedSoonIsToldToTryAgain() {
        List<CompletableFuture<UserAccount>> flood = IntStream.range(0, LoginThrottle.MAX_WAITING_IN_LINE + 2)
                .mapToObj(i -> attempt("a", "sam", "guess " + i))
                .toList();
        pass(0);
        assertThat(flood).filteredOn(CompletableFuture::isDone).hasSize(1);

        pass(LoginThrottle.MAX_WAIT_MS + LoginThrottle.MAX_REFUSAL_MS);
        assertThat(flood)
                .filteredOn(attempt -> !failureOf(attempt).isTemporary())
                .hasSameSizeAs(checked)
                .hasSize(201);
    }

    @Test
    void aCheckThatBreaksRefusesItsLoginAndNoOther() {
        CompletableFuture<UserAccount> broken = attempt("a", "sam", "break");
        CompletableFuture<UserAccount> next = attempt("a", "sam", "right");
        waitFor(broken);

        assertThat(failureOf(broken)).hasMessage("User name [sam] or password is invalid.");
        assertThat(next).isCompleted();
    }

    private CompletableFuture<Optional<UserAccount>> check(Credentials credentials) {
        checked.add(credentials);
        return credentials.password().equals("break")
                ? CompletableFuture.failedFuture(new IllegalStateException("the directory is down"))
                : CompletableFuture.completedFuture(Optional.of(new UserAccount(credentials.user(), Set.of()))
                        .filter(account -> credentials.password().equals("right")));
    }

    private CompletableFuture<UserAccount> attempt(String host, String user, String password) {
        return throttle.attempt(new Credentials(user, password, List.of(), host));
    }

    private static LoginFailure failureOf(CompletableFuture<UserAccount> attempt) {
        return LoginFailure.in(attempt.handle((account, failure) -> failure).getNow(null));
    }

    private long waitFor(CompletableFuture<UserAccount> attempt) {
        long fromMs = nowMs;
        while (!attempt.isDone()) {
            runNext();
        }
        return nowMs - fromMs;
    }

    private void pass(long ms) {
        long untilMs = nowMs + ms;
        while (!timers.isEmpty() && timers.peek().dueMs() <= untilMs) {
            runNext();
        }
        nowMs = untilMs;
    }

    private void runNext() {
        Timer timer = timers.remove();
        nowMs = timer.dueMs();
        timer.task().run();
    }

    @Override
    public long nowMs() {
        return nowMs;
    }

    @Override
    public void after(long delayMs, Runnable task) {
        timers.add(new Timer(nowMs + delayMs, timersSet++, task));
    }
}
