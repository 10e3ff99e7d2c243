/** Quick tests of bridges between real engines, on one thread and in simulated time. */
package io.waybill.bridge.scenario;
