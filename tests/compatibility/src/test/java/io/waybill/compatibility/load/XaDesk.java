package io.waybill.compatibility.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import java.util.Arrays;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.ActiveMQXAConnectionFactory;
import org.apache.activemq.command.XATransactionId;

/** Each unit of work is an XA branch of the same name. */
final class XaDesk extends JmsDesk {

    private final XAResource resource = ((XASession) session).getXAResource();
    private Xid branch;
    private boolean ended;

    XaDesk(int port, Lane lane) throws JMSException {
        super(new ActiveMQXAConnectionFactory(url(port, -1)), lane, Session.SESSION_TRANSACTED);
    }

    /** The names of the broker's prepared branches. */
    List<String> recover() throws XAException {
        return Arrays.stream(resource.recover(XAResource.TMSTARTRSCAN))
                .map(xid -> new String(xid.getGlobalTransactionId(), UTF_8))
                .toList();
    }

    /** Takes up a prepared branch of an earlier connection, to decide it. */
    void resume(Work work) {
        branch = xid(work);
        ended = true;
    }

    @Override
    public void begin(Work work) throws XAException {
        branch = xid(work);
        ended = false;
        resource.start(branch, XAResource.TMNOFLAGS);
    }

    void prepare() throws XAException {
        end();
        resource.prepare(branch);
    }

    /** In one phase, unless it is prepared. */
    @Override
    public void commit() throws XAException {
        boolean onePhase = !ended;
        end();
        resource.commit(branch, onePhase);
    }

    @Override
    public void rollBack() throws XAException {
        end();
        resource.rollback(branch);
    }

    private void end() throws XAException {
        if (!ended) {
            ended = true;
            resource.end(branch, XAResource.TMSUCCESS);
        }
    }

    private static Xid xid(Work work) {
        XATransactionId xid = new XATransactionId();
        xid.setFormatId(1);
        xid.setGlobalTransactionId(work.name.getBytes(UTF_8));
        xid.setBranchQualifier(new byte[] {1});
        return xid;
    }
}
