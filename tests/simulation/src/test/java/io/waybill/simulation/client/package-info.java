/** Applications that use the engine as a protocol would, well and badly. */
package io.waybill.simulation.client;
