/** One life of the broker's process, with its threads as queues of tasks. */
package io.waybill.simulation.process;
