/** The ActiveMQ Classic that the {@code classic} profile runs the tests against. */
package io.waybill.e2e.classic;
