/** What clients sent, were given and were told, as seen at the broker's edge. */
package io.waybill.simulation.history;
