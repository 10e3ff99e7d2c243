/**
 * Moves the backlog of a running ActiveMQ Classic broker into a running Waybill broker. It is an OpenWire client of
 * both and keeps no state of its own. Start at {@link io.waybill.server.cli.migrate.Migration}.
 *
 * <p>Internal: not part of the public API.
 */
@NullMarked
package io.waybill.server.cli.migrate;

import org.jspecify.annotations.NullMarked;
