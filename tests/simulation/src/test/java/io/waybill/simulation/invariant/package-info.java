/** The broker's promises, one class each. They read the history and the ledgers, and change nothing. */
package io.waybill.simulation.invariant;
