/** The web console, used as an operator would in headless Chromium while the stock JMS client sends and consumes. */
package io.waybill.e2e.console;
