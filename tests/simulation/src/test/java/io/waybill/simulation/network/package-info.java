/** The real bridges between simulated brokers, over connections that the seed delays and cuts. */
package io.waybill.simulation.network;
