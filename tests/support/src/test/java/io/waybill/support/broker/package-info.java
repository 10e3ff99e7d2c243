/** Brokers and clusters to start, ask and break. */
package io.waybill.support.broker;
