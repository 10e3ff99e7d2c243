/** What the store keeps over a restart, and what it does when it is damaged or full. */
package io.waybill.e2e.store;
