/**
 * A mixed load of real clients, and the checker of what they saw. An {@link io.waybill.compatibility.load.Office} of
 * clerks sends and takes letters in units of work, and tells a {@link io.waybill.compatibility.load.History} of each step.
 */
package io.waybill.compatibility.load;
