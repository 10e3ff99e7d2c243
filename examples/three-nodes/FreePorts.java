import java.net.InetAddress;
import java.net.ServerSocket;

/** Prints three free ports. Nodes must know each other's addresses before any of them starts. */
class FreePorts {
    public static void main(String[] args) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (var a = new ServerSocket(0, 0, loopback);
                var b = new ServerSocket(0, 0, loopback);
                var c = new ServerSocket(0, 0, loopback)) {
            System.out.println(a.getLocalPort() + " " + b.getLocalPort() + " " + c.getLocalPort());
        }
    }
}
