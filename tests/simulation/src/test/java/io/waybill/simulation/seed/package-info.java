/** The only source of choice in a run, and the count of what the choices led to. */
package io.waybill.simulation.seed;
