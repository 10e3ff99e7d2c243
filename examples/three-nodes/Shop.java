import jakarta.jms.Connection;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.Scanner;
import org.apache.activemq.ActiveMQConnectionFactory;

/** Sends each line of its input as an order. All that it knows of the cluster is its URL. */
class Shop {
    public static void main(String[] args) throws Exception {
        try (Connection connection = new ActiveMQConnectionFactory(args[0]).createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            MessageProducer producer = session.createProducer(session.createQueue("orders"));
            for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); ) {
                TextMessage order = session.createTextMessage(lines.nextLine());
                order.setStringProperty("JMSXGroupID", "Volvo");
                producer.send(order);
                System.out.println("confirmed " + order.getText());
            }
        }
    }
}
