package io.waybill.embedded.vm;

import io.waybill.embedded.LocalSockets;
import java.io.IOException;
import java.net.URI;
import javax.net.SocketFactory;
import org.apache.activemq.transport.MutexTransport;
import org.apache.activemq.transport.ResponseCorrelator;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.TransportFactory;
import org.apache.activemq.transport.TransportFilter;
import org.apache.activemq.transport.TransportServer;
import org.apache.activemq.transport.tcp.TcpTransportFactory;

/** Connects {@code vm://name} to an embedded Waybill through its loopback port, so that tests use the real protocol. */
public final class VmTransportFactory extends TransportFactory {

    /** Both ends stand still together at a breakpoint, and neither must then take the other for dead. */
    private static final String TCP_OPTIONS = "?wireFormat.maxInactivityDuration=0";

    private static final TransportFactory TCP = new TcpTransportFactory() {
        @Override
        protected SocketFactory createSocketFactory() {
            return new LocalSockets();
        }
    };

    @Override
    public Transport doConnect(URI location) throws Exception {
        return new ResponseCorrelator(new MutexTransport(doCompositeConnect(location)));
    }

    @Override
    public Transport doCompositeConnect(URI location) throws Exception {
        BrokerReference reference = BrokerReference.take(VmUrl.parse(location));
        try {
            return new TransportFilter(TCP.doCompositeConnect(URI.create(reference.address() + TCP_OPTIONS))) {
                @Override
                public void stop() throws Exception {
                    try (reference) {
                        super.stop();
                    }
                }
            };
        } catch (Exception e) {
            reference.close();
            throw e;
        }
    }

    @Override
    public TransportServer doBind(URI location) throws IOException {
        throw new IOException("vm:// belongs to waybill-embedded here, so ActiveMQ's broker cannot listen on "
                + location + ". Take one of the two off the class path");
    }
}
