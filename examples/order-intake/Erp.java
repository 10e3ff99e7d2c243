import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/**
 * Stands in for an ERP system, on the given port or a free one. It prints its port, and then each order that it books.
 * A third of its calls fail.
 */
public class Erp {
    public static void main(String[] args) throws Exception {
        Random chance = new Random(1);
        Set<String> booked = new HashSet<>();
        int port = args.length > 0 ? Integer.parseInt(args[0]) : 0;
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.createContext("/orders", call -> {
            String order = new String(call.getRequestBody().readAllBytes());
            int outcome = chance.nextInt(6);
            // Half of the failures come after the booking, so only the key tells the next call from a new order.
            if (outcome != 0 && booked.add(call.getRequestHeaders().getFirst("Idempotency-Key"))) {
                System.out.println(order);
            }
            call.sendResponseHeaders(outcome < 2 ? 503 : 204, -1);
            call.close();
        });
        server.start();
        System.out.println(server.getAddress().getPort());
    }
}
