/** Waiting on conditions, and on calls that block. */
package io.waybill.support.waiting;
