/** Local and XA transactions. */
package io.waybill.e2e.transactions;
