/** Networks of brokers: processes, and ActiveMQ Classic, joined through proxies that tests break. */
package io.waybill.compatibility.network;
