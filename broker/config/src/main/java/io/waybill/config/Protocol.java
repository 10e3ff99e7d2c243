package io.waybill.config;

/** What a listener speaks. */
public enum Protocol {
    OPENWIRE("tcp", "ssl", 61616),
    STOMP("stomp", "stomp+ssl", 61613),
    STOMP_WEBSOCKET("ws", "wss", 61614);

    private final String scheme;
    private final String tlsScheme;
    private final int defaultPort;

    Protocol(String scheme, String tlsScheme, int defaultPort) {
        this.scheme = scheme;
        this.tlsScheme = tlsScheme;
        this.defaultPort = defaultPort;
    }

    /** The scheme of the URI that a client connects to. */
    public String scheme() {
        return scheme;
    }

    public String tlsScheme() {
        return tlsScheme;
    }

    public int defaultPort() {
        return defaultPort;
    }
}
