package io.waybill.transport.tls;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.waybill.security.TlsOptions;
import java.io.IOException;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The end of TLS that one listener offers. */
public final class ServerTls {

    private static final Logger LOG = LoggerFactory.getLogger(ServerTls.class);

    private final String address;
    private final KeyManagerFactory keys;
    private final @Nullable TrustManagerFactory clients;
    private final SSLContext context;
    private final SSLParameters parameters;

    ServerTls(
            String address,
            TlsOptions options,
            KeyManagerFactory keys,
            @Nullable TrustManagerFactory clients,
            SSLContext context)
            throws IOException {
        this.address = address;
        this.keys = keys;
        this.clients = clients;
        this.context = context;
        SSLEngine defaults = context.createSSLEngine();
        defaults.setUseClientMode(false);
        parameters = defaults.getSSLParameters();
        parameters.setProtocols(usable("protocols", options.protocols(), defaults.getEnabledProtocols()));
        parameters.setCipherSuites(usable("cipher suites", options.cipherSuites(), defaults.getEnabledCipherSuites()));
        switch (options.clientAuth()) {
            case NONE -> {}
            case WANTED -> parameters.setWantClientAuth(true);
            case NEEDED -> parameters.setNeedClientAuth(true);
        }
    }

    /** Makes a handler for accepted channels that gives each to the protocol once its handshake has succeeded. */
    public ChannelHandler before(ChannelHandler protocol) {
        return new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel channel) {
                SSLEngine engine = context.createSSLEngine();
                engine.setUseClientMode(false);
                engine.setSSLParameters(parameters);
                channel.pipeline()
                        .addLast(HandshakeExecutor.handlerFor(engine), new HandshakeHandler(channel, protocol));
            }
        };
    }

    // For the HTTP listener, which makes its own handshakes.

    public KeyManagerFactory keys() {
        return keys;
    }

    /** Who may vouch for a client; null if clients are not asked for certificates. */
    public @Nullable TrustManagerFactory clients() {
        return clients;
    }

    public SSLParameters parameters() {
        return parameters;
    }

    public void logHttpsRefusal(Throwable failure) {
        HandshakeHandler.logRefusal("a connection to the HTTPS port", failure);
    }

    /** Old files still list TLSv1 beside TLSv1.2, so a name that the JVM has retired is left out rather than fatal. */
    private String[] usable(String what, List<String> asked, String[] allowed) throws IOException {
        if (asked.isEmpty()) {
            return allowed;
        }
        List<String> usable = asked.stream().filter(List.of(allowed)::contains).toList();
        List<String> others =
                asked.stream().filter(name -> !usable.contains(name)).toList();
        if (usable.isEmpty()) {
            throw new IOException(address + " enables only " + what + " that this JVM does not know or allow: "
                    + String.join(", ", others));
        }
        if (!others.isEmpty()) {
            LOG.warn(
                    "{} leaves out {} that this JVM does not know or allow: {}",
                    address,
                    what,
                    String.join(", ", others));
        }
        return usable.toArray(String[]::new);
    }
}
