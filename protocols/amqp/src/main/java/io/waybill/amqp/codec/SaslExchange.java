package io.waybill.amqp.codec;

import io.waybill.transport.LoginFrames;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslChallenge;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.security.SaslMechanisms;
import org.apache.qpid.protonj2.types.security.SaslResponse;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.jspecify.annotations.Nullable;

/** The broker's side of SASL, up to where it knows who the client claims to be. */
final class SaslExchange {

    private static final Symbol PLAIN = Symbol.valueOf("PLAIN");
    private static final Symbol ANONYMOUS = Symbol.valueOf("ANONYMOUS");
    private static final Symbol EXTERNAL = Symbol.valueOf("EXTERNAL");

    private final List<Symbol> offered;
    private boolean challenged;

    SaslExchange(boolean withCertificate) {
        offered = withCertificate ? List.of(EXTERNAL, PLAIN, ANONYMOUS) : List.of(PLAIN, ANONYMOUS);
    }

    AmqpFrame offer() {
        return new AmqpFrame.Sasl(new SaslMechanisms().setSaslServerMechanisms(offered.toArray(Symbol[]::new)));
    }

    /** Null if the client has yet to answer the challenge that it is sent. */
    LoginFrames.@Nullable Login receive(Object frame, Consumer<AmqpFrame> send) {
        if (challenged && frame instanceof SaslResponse response) {
            return plain(response.getResponse());
        }
        if (challenged
                || !(frame instanceof SaslInit init)
                || init.getMechanism() == null
                || !offered.contains(init.getMechanism())) {
            throw new ProtocolError(AmqpError.NOT_ALLOWED, "It did not choose one of the SASL mechanisms " + offered);
        }
        if (!init.getMechanism().equals(PLAIN)) {
            return new LoginFrames.Login(null, null);
        }
        if (init.getInitialResponse() != null && init.getInitialResponse().isReadable()) {
            return plain(init.getInitialResponse());
        }
        challenged = true;
        send.accept(new AmqpFrame.Sasl(new SaslChallenge().setChallenge(new Binary(new byte[0]))));
        return null;
    }

    /** The first field asks to act for another user, which nobody may. */
    private static LoginFrames.Login plain(@Nullable ProtonBuffer response) {
        String[] fields = (response == null ? "" : response.toString(StandardCharsets.UTF_8)).split("\0", -1);
        if (fields.length != 3) {
            throw new ProtocolError(AmqpError.DECODE_ERROR, "Its SASL PLAIN response does not have three fields");
        }
        return new LoginFrames.Login(fields[1], fields[2]);
    }
}
