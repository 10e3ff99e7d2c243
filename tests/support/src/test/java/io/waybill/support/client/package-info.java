/** Brief ways to use the stock clients, and raw OpenWire and STOMP sockets. */
package io.waybill.support.client;
