package io.waybill.support.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.support.history.MessageSource;
import io.waybill.support.history.UnitOfWork;
import jakarta.jms.JMSException;
import jakarta.jms.XASession;
import java.util.Arrays;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.apache.activemq.command.XATransactionId;

/** Each unit of work is an XA branch of the same name. It remembers its branch across connections. */
final class XaSession extends JmsSession {
    private XAResource resource;
    private XATransactionId branch;
    private boolean ended;

    XaSession(ClientConnection connection, MessageSource source) {
        super(connection, SessionMode.XA, source);
    }

    @Override
    public void open() throws JMSException {
        super.open();
        resource = ((XASession) session).getXAResource();
    }

    /** The names of the broker's prepared branches. */
    List<String> recover() throws XAException {
        return Arrays.stream(resource.recover(XAResource.TMSTARTRSCAN))
                .map(xid -> new String(xid.getGlobalTransactionId(), UTF_8))
                .toList();
    }

    @Override
    public void begin(UnitOfWork work) throws XAException {
        branch = new XATransactionId();
        branch.setFormatId(1);
        branch.setGlobalTransactionId(work.name().getBytes(UTF_8));
        branch.setBranchQualifier(new byte[] {1});
        ended = false;
        resource.start(branch, XAResource.TMNOFLAGS);
    }

    /** Returns whether the branch now waits for a decision. */
    boolean prepare() throws XAException {
        end();
        return resource.prepare(branch) == XAResource.XA_OK;
    }

    /** In one phase, unless it is prepared. */
    @Override
    public boolean commit() throws XAException {
        boolean onePhase = !ended;
        end();
        resource.commit(branch, onePhase);
        return true;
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
}
