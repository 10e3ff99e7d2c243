package io.waybill.amqp.session;

import io.waybill.amqp.codec.Termini;
import java.util.regex.Pattern;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.Open;

/** What a client's open says about it. Its container id is its client id. */
final class ClientTraits {

    static final Symbol SOLE_CONNECTION = Symbol.valueOf("sole-connection-for-container");

    private static final Pattern MADE_BY_QPID_JMS =
            Pattern.compile("ID:\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}:\\d+");

    private ClientTraits() {}

    static boolean isQpidJms(Open open) {
        return open.getProperties() != null
                && "QpidJMS".equals(open.getProperties().get(Symbol.valueOf("product")));
    }

    /** Whether its container id is for this connection alone. JMS wants that. Other libraries use one id for all the connections of a process. */
    static boolean isExclusive(Open open) {
        return Termini.has(open.getDesiredCapabilities(), SOLE_CONNECTION);
    }

    /** Qpid JMS makes up an id for each connection that has none, so the same id again is that connection after a failover. */
    static boolean namesOneConnection(Open open) {
        return isExclusive(open)
                && open.getContainerId() != null
                && MADE_BY_QPID_JMS.matcher(open.getContainerId()).matches();
    }
}
