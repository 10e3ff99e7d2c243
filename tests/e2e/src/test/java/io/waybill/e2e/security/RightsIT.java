package io.waybill.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.EndToEnd;
import io.waybill.support.WaybillOnly;
import io.waybill.support.WithEveryClient;
import io.waybill.support.broker.SecuredBrokers;
import io.waybill.support.client.ClientVersion;
import io.waybill.support.client.JmsClient;
import io.waybill.support.client.TextReceiver;
import io.waybill.support.client.TextSender;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What JMS applications see of an activemq.xml with JAAS and an authorization map. */
class RightsIT extends EndToEnd {

    @RegisterExtension
    final SecuredBrokers brokers = new SecuredBrokers();

    @BeforeEach
    void useTheBrokerFromXml() {
        use(brokers.fromActiveMqXml());
    }

    @WithEveryClient
    void aWrongPasswordIsASecurityException(ClientVersion version) {
        assertThatThrownBy(() -> client().version(version).user("ada", "guess").connect())
                .satisfies(refusal -> assertThat(refusal.getClass().getSimpleName())
                        .isEqualTo(version == ClientVersion.V5_8_0 ? "JMSException" : "JMSSecurityException"))
                .hasMessage("User name [ada] or password is invalid.");
    }

    @Test
    void anUnknownUserAndNoUserAreToldTheSame() {
        isDenied(() -> as("nobody"), "User name [nobody] or password is invalid.");
        isDenied(() -> client().connect(), "User name [null] or password is invalid.");
    }

    @Test
    void aFailoverClientWithAWrongPasswordGivesUp() {
        isDenied(() -> client().failover().user("sam", "guess").connect(), "User name [sam] or password is invalid.");
    }

    @Test
    void aFailoverClientLogsInAgainAndGoesOn() throws Exception {
        var link = link();
        JmsClient sam = client().via(link).failover().user("sam", "sam-secret").connect();
        TextReceiver receiver = sam.consume("orders.failover.open");
        TextSender sender = sam.sender("orders.failover.open");
        link.cut();
        sender.send("after");
        receiver.expect("after");
    }

    @Test
    void theRightsOfAllMatchingEntriesAddUp() throws JMSException {
        as("sam").sender("orders.sum.open").send("one", "two", "three");

        for (String[] turn : new String[][] {{"sam", "one"}, {"ada", "two"}, {"root", "three"}}) {
            TextReceiver receiver = as(turn[0]).consume("orders.sum.open?consumer.prefetchSize=0");
            receiver.expect(turn[1]);
            receiver.disconnect();
        }
    }

    @Test
    void writingNeedsItsRight() throws JMSException {
        as("root").sender("orders.write.open").send("first");
        JmsClient ada = as("ada");
        String denial = "User ada is not authorized to write to: queue://orders.write.open";

        isDenied(() -> ada.sender("orders.write.open"), denial);
        MessageProducer unnamed = ada.session().createProducer(null);
        isDenied(
                () -> unnamed.send(
                        ada.destination("orders.write.open"), ada.session().createMessage()),
                denial);

        TextReceiver stillConnected = ada.consume("orders.write.open");
        stillConnected.expect("first");
        stillConnected.expectNothing();
    }

    @Test
    void readingAndBrowsingNeedTheirRight() throws JMSException {
        JmsClient sam = as("sam");
        sam.sender("orders.read.closed").send("private");
        String denial = "User sam is not authorized to read from: queue://orders.read.closed";

        isDenied(() -> sam.consume("orders.read.closed"), denial);
        isDenied(
                () -> sam.session()
                        .createBrowser(new ActiveMQQueue("orders.read.closed"))
                        .getEnumeration(),
                denial);
        isDenied(
                () -> sam.consume("topic://prices.read"),
                "User sam is not authorized to read from: topic://prices.read");
    }

    @Test
    void theFirstUseOfADestinationNeedsAdmin() throws JMSException {
        JmsClient sam = as("sam");
        String denial = "User sam is not authorized to create: queue://fixed.first";
        isDenied(() -> sam.sender("fixed.first"), denial);
        isDenied(() -> sam.consume("fixed.first"), denial);

        as("root").sender("fixed.first").send("made");
        sam.sender("fixed.first").send("used");
        sam.consume("fixed.first").expect("made", "used");
    }

    @Test
    void removingADestinationNeedsAdmin() throws JMSException {
        as("root").sender("fixed.kept").send("kept");
        JmsClient sam = as("sam");

        isDenied(
                () -> ((ActiveMQConnection) sam.connection()).destroyDestination(new ActiveMQQueue("fixed.kept")),
                "User sam is not authorized to remove: queue://fixed.kept");
        sam.consume("fixed.kept").expect("kept");
    }

    @Test
    void aCompositeNameDeliversNowhereIfOnePartIsDenied() throws JMSException {
        TextReceiver both = as("root").consume("orders.part.open,vault.part");

        assertThatThrownBy(() -> as("sam").sender("orders.part.open,vault.part").send("smuggled"))
                .isInstanceOf(JMSSecurityException.class);
        both.expectNothing();
    }

    @Test
    @WaybillOnly("ActiveMQ refuses a wildcard that is wider than the user's entries")
    void aWildcardConsumerGetsOnlyWhatItMayRead() throws JMSException {
        JmsClient root = as("root");
        root.sender("orders.wild.closed").send("hidden");
        root.sender("orders.wild.open").send("shown");

        TextReceiver receiver = as("ada").consume("orders.wild.*");
        receiver.expect("shown");
        receiver.expectNothing();
    }

    @Test
    void temporaryDestinationsAreOpenWithoutAnEntry() throws JMSException {
        JmsClient ada = as("ada");
        TemporaryQueue replies = ada.session().createTemporaryQueue();
        TextReceiver receiver = new TextReceiver(ada, ada.session().createConsumer(replies));

        Session sam = as("sam").session();
        sam.createProducer(replies).send(sam.createTextMessage("answer"));
        receiver.expect("answer");
    }

    @Test
    void notEvenAnAdminCanForgeTheUserId() throws JMSException {
        TextSender sender = as("root").sender("orders.forged.open");
        ActiveMQMessage forged = (ActiveMQMessage) sender.text("forged");
        forged.setUserID("sam");
        forged.setStringProperty("JMSXUserID", "sam");
        sender.send(forged);

        JmsClient ada = as("ada");
        ada.consume("orders.forged.open", "JMSXUserID = 'sam'").expectNothing();
        assertThat(ada.consume("orders.forged.open").expect("forged").getStringProperty("JMSXUserID"))
                .isEqualTo("root");
    }

    private JmsClient as(String user) throws JMSException {
        return client().user(user, user + "-secret").connect();
    }

    private static void isDenied(ThrowingCallable act, String words) {
        assertThatThrownBy(act).isInstanceOf(JMSSecurityException.class).hasMessage(words);
    }
}
