/**
 * Real bridges on one thread, joined by connections in memory. The caller decides when frames move, timers fire and
 * connections break. The simulation uses this package too, through the module's test-jar.
 */
package io.waybill.bridge.memory;
