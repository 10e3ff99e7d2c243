/**
 * Stock clients that keep working through faults and write down all that they see, and the checker of what they wrote.
 * Nothing here asks the broker for its own account.
 */
package io.waybill.compatibility.history;
