/**
 * How a flow works with the broker: its connection, its transactions, its consumers and its counts. These classes
 * block the flow's own threads and reach the engine only through its executor. They do not use Camel.
 */
@NullMarked
package io.waybill.flows.session;

import org.jspecify.annotations.NullMarked;
