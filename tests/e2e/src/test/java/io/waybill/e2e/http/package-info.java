/** The HTTP API, driven as an operator would while the stock JMS client sends and consumes. */
package io.waybill.e2e.http;
