package io.waybill.e2e.transactions;

import static io.waybill.support.waiting.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import io.waybill.support.EndToEnd;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.XaClient;
import jakarta.jms.JMSException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Narayana coordinates the broker and a second resource, which stands for a database. */
class TransactionManagerIT extends EndToEnd {
    @TempDir
    static Path transactionLog;

    private static TransactionManager manager;

    private final String results = queue + ".results";

    /** It opens no socket, and recovers only when it is told to. */
    @BeforeAll
    static void configureNarayana() throws Exception {
        arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier("test");
        arjPropertyManager.getCoreEnvironmentBean().setProcessImplementation(new UuidProcessId());
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        arjPropertyManager.getCoordinatorEnvironmentBean().setDefaultTimeout(0);
        arjPropertyManager.getObjectStoreEnvironmentBean().setObjectStoreDir(transactionLog.toString());
        for (String store : List.of("communicationStore", "stateStore")) {
            BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, store)
                    .setObjectStoreDir(transactionLog.toString());
        }
        var recovery = recoveryPropertyManager.getRecoveryEnvironmentBean();
        recovery.setRecoveryListener(false);
        recovery.setRecoveryBackoffPeriod(1);
        recovery.setExpiryScanners(List.of());
        recovery.setRecoveryModules(List.of(new AtomicActionRecoveryModule(), new XARecoveryModule()));
        jtaPropertyManager.getJTAEnvironmentBean().setXaRecoveryNodes(List.of("test"));
        manager = com.arjuna.ats.jta.TransactionManager.transactionManager();
    }

    @Test
    void aRequestIsProcessedOnceAlthoughTheDatabaseFirstVotesNo() throws Exception {
        sender(queue).send("request");
        XaClient xa = client().connectXa();
        TextReceiver requests = xa.client().consume(queue);

        process(
                xa,
                requests,
                new Database(
                        () -> {
                            throw new XAException(XAException.XA_RBROLLBACK);
                        },
                        () -> {}));
        assertThatThrownBy(manager::commit).isInstanceOf(RollbackException.class);
        process(xa, requests, new Database(() -> {}, () -> {}));
        manager.commit();

        xa.client().close();
        expectOneResultAndNoRequest();
    }

    @Test
    void recoveryCommitsWhatAKillLeftInDoubt() throws Exception {
        ownBroker().start();
        sender(queue).send("request");
        sender(queue + ".foreign").send("kept");
        XaClient foreign = client().connectXa();
        Xid undecided = foreign.prepared(() -> {
            foreign.client().consume(queue + ".foreign").expect("kept");
            foreign.client().sender(queue + ".foreign").send("never seen");
        });
        XaClient xa = client().connectXa();
        process(xa, xa.client().consume(queue), new Database(() -> {}, broker()::kill));
        manager.commit();

        broker().start();
        XaClient recovering = client().connectXa();
        assertThat(recovering.inDoubt()).hasSize(2).contains(undecided);
        TextReceiver anything = consume(queue + ".>");
        anything.expectNothing();
        anything.disconnect();
        recover(recovering, List.of(undecided));

        expectOneResultAndNoRequest();
        recovering.resource().rollback(undecided);
        TextReceiver rolledBack = consume(queue + ".foreign");
        rolledBack.expect("kept");
        rolledBack.expectNothing();
    }

    /** Leaves the transaction open. The database is enlisted first, and so is the first to be told to commit. */
    private void process(XaClient xa, TextReceiver requests, XAResource database) throws Exception {
        manager.begin();
        manager.getTransaction().enlistResource(database);
        manager.getTransaction().enlistResource(xa.resource());
        requests.expect("request");
        xa.client().sender(results).send("result");
    }

    private void expectOneResultAndNoRequest() throws JMSException {
        TextReceiver both = consume(queue + "," + results);
        both.expect("result");
        both.expectNothing();
    }

    private static void recover(XaClient xa, List<Xid> ofOtherManagers) {
        RecoveryManager recovery = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
        try {
            XARecoveryModule.getRegisteredXARecoveryModule()
                    .addXAResourceRecoveryHelper(new XAResourceRecoveryHelper() {
                        @Override
                        public boolean initialise(String properties) {
                            return true;
                        }

                        @Override
                        public XAResource[] getXAResources() {
                            return new XAResource[] {xa.resource()};
                        }
                    });
            await("recovery").until(() -> {
                recovery.scan();
                return xa.inDoubt().equals(ofOtherManagers);
            });
        } finally {
            recovery.terminate();
        }
    }

    /** Agrees to everything, once it has done what it is given to do. */
    private record Database(Step atPrepare, Step atCommit) implements XAResource {
        interface Step {
            void run() throws XAException;
        }

        @Override
        public int prepare(Xid xid) throws XAException {
            atPrepare.run();
            return XA_OK;
        }

        @Override
        public void commit(Xid xid, boolean onePhase) throws XAException {
            atCommit.run();
        }

        @Override
        public void start(Xid xid, int flags) {}

        @Override
        public void end(Xid xid, int flags) {}

        @Override
        public void rollback(Xid xid) {}

        @Override
        public void forget(Xid xid) {}

        @Override
        public Xid[] recover(int flags) {
            return new Xid[0];
        }

        @Override
        public boolean isSameRM(XAResource other) {
            return false;
        }

        @Override
        public int getTransactionTimeout() {
            return 0;
        }

        @Override
        public boolean setTransactionTimeout(int seconds) {
            return false;
        }
    }
}
