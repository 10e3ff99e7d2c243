/** "Where is my message?": each state and reason is caused with the stock client, and then asked about. */
package io.waybill.e2e.where;
