package io.waybill.transport.tls;

import io.netty.channel.ChannelHandler;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/** The end of TLS that connects. */
public record ClientTls(SSLContext context) {

    /** For one connection. It goes first in the pipeline. */
    public ChannelHandler handler(String host, int port, boolean verifyHostName) {
        SSLEngine engine = context.createSSLEngine(host, port);
        engine.setUseClientMode(true);
        if (verifyHostName) {
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            engine.setSSLParameters(parameters);
        }
        return HandshakeExecutor.handlerFor(engine);
    }
}
