package io.waybill.e2e.transactions;

import static io.waybill.support.client.Messages.redelivered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import io.waybill.support.client.XaClient;
import io.waybill.support.network.LinkProxy;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** XA, one call at a time. */
class XaIT extends EndToEnd {

    @Test
    void aPreparedSendIsHiddenUntilItIsCommitted() throws Exception {
        TextReceiver receiver = consume(queue);
        XaClient xa = client().connectXa();
        Xid xid = xa.prepared(() -> xa.client().sender(queue).send("a", "b"));
        receiver.expectNothing();
        assertThat(xa.inDoubt()).contains(xid);

        xa.resource().commit(xid, false);

        receiver.expect("a", "b");
        assertThat(xa.inDoubt()).doesNotContain(xid);
    }

    @Test
    void aBranchCanBeCommittedInOnePhaseOrRolledBackInEither() throws Exception {
        XaClient xa = client().connectXa();
        TextSender sender = xa.client().sender(queue);

        xa.resource().rollback(xa.branch(() -> sender.send("open")));
        xa.resource().rollback(xa.prepared(() -> sender.send("prepared")));
        xa.resource().forget(xa.prepared(() -> sender.send("forgotten")));
        xa.resource().commit(xa.branch(() -> sender.send("committed")), true);

        consume(queue).expect("committed");
    }

    @Test
    void aBranchThatDidNothingIsReadOnlyAndOver() throws Exception {
        XaClient xa = client().connectXa();
        Xid xid = xa.branch(() -> {});

        assertThat(xa.resource().prepare(xid)).isEqualTo(XAResource.XA_RDONLY);

        assertFails(XAException.XAER_NOTA, () -> xa.resource().commit(xid, false));
    }

    @Test
    void anUnknownBranchIsNotATransaction() throws Exception {
        XAResource resource = client().connectXa().resource();

        assertFails(XAException.XAER_NOTA, () -> resource.commit(XaClient.newXid(), false));
        assertFails(XAException.XAER_NOTA, () -> resource.commit(XaClient.newXid(), true));
        assertFails(XAException.XAER_NOTA, () -> resource.rollback(XaClient.newXid()));
        assertFails(XAException.XAER_NOTA, () -> resource.forget(XaClient.newXid()));
    }

    @Test
    void theSecondPhaseNeedsTheFirst() throws Exception {
        XaClient xa = client().connectXa();
        Xid xid = xa.branch(() -> xa.client().sender(queue).send("a"));

        assertFails(XAException.XAER_PROTO, () -> xa.resource().commit(xid, false));

        consume(queue).expectNothing();
    }

    @ParameterizedTest(name = "commit: {0}")
    @ValueSource(booleans = {true, false})
    void aPreparedBranchOutlivesItsConnectionAndAnyOtherDecidesIt(boolean commit) throws Exception {
        sender(queue).send("request");
        LinkProxy link = link();
        XaClient gone = client().via(link).connectXa();
        Xid xid = gone.prepared(() -> {
            gone.client().consume(queue).expect("request");
            gone.client().sender(queue).send("result");
        });
        link.cut();
        TextReceiver receiver = consume(queue);
        receiver.expectNothing();

        XAResource other = client().connectXa().resource();
        if (commit) {
            other.commit(xid, false);
        } else {
            other.rollback(xid);
        }

        receiver.expect(commit ? "result" : "request");
        receiver.expectNothing();
    }

    @Test
    void aBranchThatIsNotPreparedEndsWithItsConnection() throws Exception {
        sender(queue).send("request");
        LinkProxy link = link();
        XaClient gone = client().via(link).connectXa();
        Xid xid = gone.branch(() -> {
            gone.client().consume(queue).expect("request");
            gone.client().sender(queue).send("result");
        });

        link.cut();

        TextReceiver receiver = consume(queue);
        assertThat(redelivered(receiver.expect("request"))).isTrue();
        receiver.expectNothing();
        assertFails(XAException.XAER_NOTA, () -> client().connectXa().resource().commit(xid, true));
    }

    @Test
    void twoConnectionsJoinOneBranch() throws Exception {
        sender(queue).send("request");
        XaClient reader = client().connectXa();
        XaClient writer = client().connectXa();
        assertThat(reader.resource().isSameRM(writer.resource())).isTrue();
        Xid xid = reader.branch(() -> reader.client().consume(queue).expect("request"));
        writer.resource().start(xid, XAResource.TMJOIN);
        writer.client().sender(queue).send("result");
        writer.resource().end(xid, XAResource.TMSUCCESS);

        reader.resource().prepare(xid);
        reader.resource().commit(xid, false);

        reader.client().close();
        TextReceiver receiver = consume(queue);
        receiver.expect("result");
        receiver.expectNothing();
    }

    @ParameterizedTest(name = "consumer closed first: {0}")
    @ValueSource(booleans = {true, false})
    void aRolledBackReceiveComesAgainOnce(boolean closed) throws Exception {
        sender(queue).send("a");
        XaClient xa = client().connectXa();
        TextReceiver first = xa.client().consume(queue);
        Xid xid = xa.prepared(() -> {
            first.expect("a");
            if (closed) {
                first.jms().close();
            }
        });

        xa.resource().rollback(xid);

        TextReceiver again = closed ? xa.client().consume(queue) : first;
        xa.resource()
                .commit(
                        xa.branch(
                                () -> assertThat(redelivered(again.expect("a"))).isTrue()),
                        true);
        xa.client().close();
        consume(queue).expectNothing();
    }

    @ParameterizedTest(name = "the answer to {0} is lost")
    @ValueSource(strings = {"prepare", "commit"})
    @WaybillOnly("Classic cannot prepare a replayed branch a second time")
    void failoverReplaysABranchWithoutRepeatingItsSends(String lost) throws Exception {
        LinkProxy link = link();
        XaClient xa = client().via(link).failover().connectXa();
        List<JMSException> complaints = Collections.synchronizedList(new ArrayList<>());
        xa.client().connection().setExceptionListener(complaints::add);
        Xid xid = xa.branch(() -> xa.client().sender(queue).send("a", "b"));
        xa.client().roundTrip();

        if (lost.equals("prepare")) {
            link.swallowNextReply();
        }
        assertThat(xa.resource().prepare(xid)).isEqualTo(XAResource.XA_OK);
        if (lost.equals("commit")) {
            link.swallowNextReply();
        }
        xa.resource().commit(xid, false);

        assertThat(link.swallowedReplies()).isPositive();
        TextReceiver receiver = consume(queue);
        receiver.expect("a", "b");
        receiver.expectNothing();
        assertThat(xa.inDoubt()).doesNotContain(xid);
        assertThat(complaints).isEmpty();
    }

    @Test
    @WaybillOnly("Classic prepares a branch that has lost a send")
    void aRefusedSendRollsTheBranchBackAtPrepare() throws Exception {
        XaClient xa = client().connectXa();
        Xid xid = xa.branch(() -> {
            TextSender sender = xa.client().sender(queue).send("good");
            Message bad = sender.text("bad");
            bad.setLongProperty("AMQ_SCHEDULED_DELAY", Long.MAX_VALUE);
            sender.send(bad);
        });

        assertFails(XAException.XA_RBROLLBACK, () -> xa.resource().prepare(xid));

        consume(queue).expectNothing();
    }

    private static void assertFails(int code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        XAException.class,
                        e -> assertThat(e.errorCode).as("%s", e).isEqualTo(code));
    }
}
