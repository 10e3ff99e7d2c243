package io.waybill.simulation;

import static io.waybill.simulation.PlantedBugs.confirmsBeforeTheSync;
import static io.waybill.simulation.PlantedBugs.diskIgnores;
import static io.waybill.simulation.PlantedBugs.forgetsARead;
import static io.waybill.simulation.PlantedBugs.ignoresGroups;
import static io.waybill.simulation.PlantedBugs.logs;
import static io.waybill.simulation.PlantedBugs.misreadsPolicies;
import static io.waybill.simulation.PlantedBugs.missesResends;
import static io.waybill.simulation.PlantedBugs.neverCheckpoints;
import static io.waybill.simulation.PlantedBugs.selectsOnTheWrongValue;
import static org.assertj.core.api.Assertions.fail;

import io.waybill.core.record.Change;
import io.waybill.simulation.history.HistoryObserver;
import io.waybill.simulation.invariant.ABrowseShowsWhatWaits;
import io.waybill.simulation.invariant.ARepeatIsMarked;
import io.waybill.simulation.invariant.AResendIsStoredOnce;
import io.waybill.simulation.invariant.AtMostOnceNeverRepeats;
import io.waybill.simulation.invariant.EachGroupHasOneHolder;
import io.waybill.simulation.invariant.EachGroupIsInOrder;
import io.waybill.simulation.invariant.EveryStepIsBounded;
import io.waybill.simulation.invariant.EverythingDrains;
import io.waybill.simulation.invariant.EverythingIsAccountedFor;
import io.waybill.simulation.invariant.InvariantViolation;
import io.waybill.simulation.invariant.NoTimeoutIsEarly;
import io.waybill.simulation.invariant.NothingConfirmedIsLost;
import io.waybill.simulation.invariant.NothingSettledReturns;
import io.waybill.simulation.invariant.OnlyDamageIsQuarantined;
import io.waybill.simulation.invariant.OnlyRetainedMessagesAreReplayed;
import io.waybill.simulation.invariant.OnlyWhatWasSentAppears;
import io.waybill.simulation.invariant.RetriesKeepToTheirPolicy;
import io.waybill.simulation.invariant.StrictGroupsGoOneByOne;
import io.waybill.simulation.invariant.TheStoreShrinks;
import io.waybill.simulation.invariant.TransactionsAreAtomic;
import io.waybill.simulation.process.PlantedBug;
import io.waybill.store.format.DamagedStoreException;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A check that cannot fail proves nothing, so each is shown a broker with a bug that it should catch. */
class PlantedBugTest {

    private static final int MAX_RUNS = 1000;

    /** A record that changes nothing. */
    private static final Change NOTHING = new Change.ActorLeft();

    @Test
    void confirmingBeforeTheSyncLosesMessages() {
        assertCaught(NothingConfirmedIsLost.class, confirmsBeforeTheSync());
    }

    @Test
    void confirmingBeforeTheSyncUpsetsTheLedger() {
        assertCaught(EverythingIsAccountedFor.class, confirmsBeforeTheSync());
    }

    @Test
    void aSyncThatDoesNothingDamagesTheStore() {
        assertFails(invariant -> false, diskIgnores("sync"), DamagedStoreException.class::isInstance);
    }

    @Test
    void aFolderSyncThatDoesNothingLosesMessages() {
        assertCaught(NothingConfirmedIsLost.class, diskIgnores("syncFolder"));
    }

    @Test
    void acknowledgementsThatAreNotLoggedBringMessagesBack() {
        assertCaught(NothingSettledReturns.class, logs(change -> change instanceof Change.Settled ? NOTHING : change));
    }

    @Test
    void dispatchesThatAreNotLoggedLeaveRepeatsUnmarked() {
        assertCaught(ARepeatIsMarked.class, logs(change -> change instanceof Change.Dispatched ? NOTHING : change));
    }

    @Test
    void aRollbackThatIsLoggedAsACommitShowsItsMessages() {
        assertCaught(
                OnlyWhatWasSentAppears.class,
                logs(change -> change instanceof Change.RolledBack back
                        ? new Change.Committed(back.transaction(), List.of())
                        : change));
    }

    @Test
    void aCommitThatIsLoggedWithoutItsAcknowledgementsIsNotAtomic() {
        assertCaught(
                TransactionsAreAtomic.class,
                logs(change -> change instanceof Change.Committed commit
                        ? new Change.Committed(commit.transaction(), List.of())
                        : change));
    }

    @Test
    void ignoringGroupsBreaksTheirOrder() {
        assertCaught(EachGroupIsInOrder.class, ignoresGroups());
    }

    @Test
    void ignoringGroupsSharesThemOut() {
        assertCaught(EachGroupHasOneHolder.class, ignoresGroups());
    }

    @Test
    void missingAResendStoresItTwice() {
        assertCaught(AResendIsStoredOnce.class, missesResends());
    }

    @Test
    void aReadThatIsNeverAnsweredLeavesMessagesStuck() {
        assertCaught(EverythingDrains.class, forgetsARead());
    }

    @Test
    void aStoreWithoutCheckpointsNeverShrinks() {
        assertCaught(TheStoreShrinks.class, neverCheckpoints());
    }

    @Test
    void longWorkThatIsDoneAtOnceMakesAStepTooLong() {
        assertCaught(EveryStepIsBounded.class, PlantedBugs.doesLongWorkAtOnce());
    }

    @Test
    void damageThatSpreadsToItsNeighboursIsNoticed() {
        assertCaught(OnlyDamageIsQuarantined.class, PlantedBugs.spreadsDamage());
    }

    @Test
    void aRetryScheduleThatIsNotLoggedStartsAfreshAtARestart() {
        assertCaught(
                RetriesKeepToTheirPolicy.class,
                logs(change -> change instanceof Change.AttemptEnded ended
                        ? new Change.AttemptEnded(ended.entry(), ended.attempts(), ended.stillOut(), 0)
                        : change));
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                StrictGroupsGoOneByOne.class,
                AtMostOnceNeverRepeats.class,
                NoTimeoutIsEarly.class,
                OnlyRetainedMessagesAreReplayed.class
            })
    void aPolicyThatIsMisreadIsNoticed(Class<? extends HistoryObserver> invariant) {
        assertCaught(invariant, misreadsPolicies());
    }

    @Test
    void selectingOnTheWrongValueSpoilsABrowse() {
        assertCaught(ABrowseShowsWhatWaits.class, selectsOnTheWrongValue());
    }

    @Test
    void aPrepareThatIsNotLoggedBreaksThePipeline() {
        PlantedBug bug = logs(change -> change instanceof Change.Prepared prepared
                        && prepared.settlements().isEmpty()
                ? NOTHING
                : change);
        assertPipelineFails(bug, "committed and never consumed");
    }

    @Test
    void takingBackATransferThatThePeerHasConsumedDeliversItTwice() {
        assertPipelineFails(PlantedBugs.takesConsumedTransfersBack(), "was still to come");
    }

    @Test
    void settlingATransferThatNeverArrivedLosesIt() {
        assertPipelineFails(PlantedBugs.settlesReturnedTransfers(), "committed and never consumed");
    }

    @Test
    void settlingATransferOnceItIsStoredBreaksTheOrderOfAGroupWhoseConsumerMoves() {
        assertPipelineFails(PlantedBugs.settlesStoredTransfers(), "in group");
    }

    private static void assertPipelineFails(PlantedBug bug, String complaint) {
        assertFails(
                seed -> new PipelineSimulation(seed, bug).run(),
                failure -> String.valueOf(failure.getMessage()).contains(complaint));
    }

    private static void assertCaught(Class<? extends HistoryObserver> invariant, PlantedBug bug) {
        assertFails(invariant::isInstance, bug, InvariantViolation.class::isInstance);
    }

    private static void assertFails(
            Predicate<HistoryObserver> invariants, PlantedBug bug, Predicate<Throwable> expected) {
        assertFails(seed -> new Simulation(seed, bug).run(invariants), expected);
    }

    /** A bug may show in other ways first, so it gets many seeds to show in this one. */
    private static void assertFails(SeededRun<?> run, Predicate<Throwable> expected) {
        Throwable other = null;
        for (long seed = 1; seed <= MAX_RUNS; seed++) {
            try {
                run.from(seed);
            } catch (IOException | RuntimeException | AssertionError failure) {
                if (expected.test(failure)) {
                    return;
                }
                other = failure;
            }
        }
        fail("the bug was not caught as expected in " + MAX_RUNS + " runs", other);
    }
}
