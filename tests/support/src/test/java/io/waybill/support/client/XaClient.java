package io.waybill.support.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.command.XATransactionId;

/** An XA session, driven as a transaction manager would drive it. */
public record XaClient(JmsClient client, XAResource resource) {
    /** What is done inside a branch. */
    public interface Work {
        void run() throws Exception;
    }

    public static Xid newXid() {
        var xid = new XATransactionId();
        xid.setFormatId(86);
        xid.setGlobalTransactionId(UUID.randomUUID().toString().getBytes(UTF_8));
        xid.setBranchQualifier(new byte[] {0, -1});
        return xid;
    }

    /** Does the work in a new branch, and ends that. */
    public Xid branch(Work work) throws Exception {
        Xid xid = newXid();
        resource.start(xid, XAResource.TMNOFLAGS);
        work.run();
        resource.end(xid, XAResource.TMSUCCESS);
        return xid;
    }

    public Xid prepared(Work work) throws Exception {
        Xid xid = branch(work);
        assertThat(resource.prepare(xid)).isEqualTo(XAResource.XA_OK);
        return xid;
    }

    /** Every prepared branch of the broker, other tests' included. */
    public List<Xid> inDoubt() throws XAException {
        return List.of(resource.recover(XAResource.TMSTARTRSCAN));
    }
}
