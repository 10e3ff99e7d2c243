package io.waybill.config;

/** What a listener speaks. */
public enum Protocol {
    OPENWIRE("tcp", 61616),
    STOMP("stomp", 61613),
    STOMP_WEBSOCKET("ws", 61614);

    private final String scheme;
    private final int defaultPort;

    Protocol(String scheme, int defaultPort) {
        this.scheme = scheme;
        this.defaultPort = defaultPort;
    }

    /** The scheme of the URI that a client connects to. */
    public String scheme() {
        return scheme;
    }

    public int defaultPort() {
        return defaultPort;
    }
}
