/** A disk in memory that does the worst that the store's disk interface allows. */
package io.waybill.simulation.disk;
