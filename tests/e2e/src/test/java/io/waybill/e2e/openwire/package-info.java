/** OpenWire connections, the APIs of the stock clients, and frames that no client should send. */
package io.waybill.e2e.openwire;
