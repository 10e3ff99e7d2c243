package io.waybill.config;

/**
 * Where the broker serves HTTP.
 *
 * @param host a name or an address; an IPv6 address has no brackets
 * @param port 0 takes a free port
 */
public record HttpAddress(String host, int port) {}
