/** Loopback ports, and links that can fail. */
package io.waybill.support.network;
