package io.waybill.core.engine.api;

/**
 * Names a topic subscription that several consumers share, each message going to one of them. A durable one and one that
 * ends with its last consumer are distinct, even under one name.
 *
 * @param global whether it belongs to no client id
 */
public record Sharing(String name, boolean durable, boolean global) {
    /** Stands where operators would see the client id of a global subscription. */
    public static final String GLOBAL_OWNER = "Waybill.Global";

    /** The client id under which a subscription of this client is kept. */
    public static String owner(ClientInfo client, boolean global) {
        return global ? GLOBAL_OWNER : client.clientId();
    }
}
