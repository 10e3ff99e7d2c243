/**
 * Turns a connection's commands into calls on the engine, and the engine's effects into commands. The quirks of the
 * stock clients end here. Everything runs on the engine's thread, and touches neither Netty nor a frame's bytes.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.openwire.session;

import org.jspecify.annotations.NullMarked;
