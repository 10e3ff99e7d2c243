/**
 * TLS for listeners, bridges and the command line: reading keys and certificates, and putting a handshake in front of a
 * protocol. Uses the JDK's TLS through Netty. Nothing here loads unless something is configured to use TLS.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.transport.tls;

import org.jspecify.annotations.NullMarked;
