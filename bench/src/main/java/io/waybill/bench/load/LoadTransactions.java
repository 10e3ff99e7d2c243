package io.waybill.bench.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.apache.activemq.command.XATransactionId;
import org.apache.activemq.util.JMSExceptionSupport;

/** The transactions of one session, one after another. */
interface LoadTransactions {
    Session session();

    void begin() throws JMSException;

    void commit() throws JMSException;

    /** They are XA transactions if the connection is made for those. */
    static LoadTransactions on(Connection connection) throws JMSException {
        return connection instanceof XAConnection xa
                ? new TwoPhase(xa.createXASession())
                : new Local(connection.createSession(true, Session.SESSION_TRANSACTED));
    }

    record Local(Session session) implements LoadTransactions {
        @Override
        public void begin() {
            // The session begins one by itself.
        }

        @Override
        public void commit() throws JMSException {
            session.commit();
        }
    }

    /** Does what a transaction manager with a second resource would, without keeping a log. */
    final class TwoPhase implements LoadTransactions {
        private final XASession session;
        private final String name = UUID.randomUUID() + ":";
        private XATransactionId id = new XATransactionId();
        private long begun;

        TwoPhase(XASession session) {
            this.session = session;
        }

        @Override
        public Session session() {
            return session;
        }

        @Override
        public void begin() throws JMSException {
            id = new XATransactionId();
            id.setFormatId(1);
            id.setGlobalTransactionId((name + ++begun).getBytes(UTF_8));
            id.setBranchQualifier(new byte[] {1});
            try {
                session.getXAResource().start(id, XAResource.TMNOFLAGS);
            } catch (XAException e) {
                throw JMSExceptionSupport.create(e);
            }
        }

        @Override
        public void commit() throws JMSException {
            XAResource resource = session.getXAResource();
            try {
                resource.end(id, XAResource.TMSUCCESS);
                if (resource.prepare(id) == XAResource.XA_OK) {
                    resource.commit(id, false);
                }
            } catch (XAException e) {
                throw JMSExceptionSupport.create(e);
            }
        }
    }
}
