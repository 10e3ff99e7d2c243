/** Topics, the other kinds of destination, and their policies. */
package io.waybill.e2e.destinations;
