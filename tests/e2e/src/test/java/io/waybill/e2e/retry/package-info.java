/** Messages that are not processed: redelivery, retries, timeouts and dead letters. */
package io.waybill.e2e.retry;
