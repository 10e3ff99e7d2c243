import jakarta.jms.Connection;
import jakarta.jms.Session;
import org.apache.activemq.ActiveMQConnectionFactory;

/** A JMS consumer with a common mistake: it never calls connection.start(). */
public class NeverStarted {
    public static void main(String[] arguments) throws Exception {
        Connection connection = new ActiveMQConnectionFactory(arguments[0]).createConnection("operator", "operator");
        connection.setClientID("forgetful");
        Session session = connection.createSession(Session.AUTO_ACKNOWLEDGE);
        session.createConsumer(session.createQueue("jobs")).receive();
    }
}
