/** Networks of brokers: processes, and ActiveMQ Classic, joined through proxies that tests break. */
package io.waybill.e2e.network;
