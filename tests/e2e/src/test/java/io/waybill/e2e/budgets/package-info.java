/** Each of the broker's budgets is driven to its end on a small heap, while a healthy client keeps working. */
package io.waybill.e2e.budgets;
