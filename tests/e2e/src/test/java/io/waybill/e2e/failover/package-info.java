/** Clients that lose their link and reconnect. */
package io.waybill.e2e.failover;
