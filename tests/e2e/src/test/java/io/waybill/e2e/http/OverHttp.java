package io.waybill.e2e.http;

import io.waybill.support.EndToEnd;
import io.waybill.support.broker.BrokerApi;

/** Adds the API, and the paths of the test's own queue and topic. */
abstract class OverHttp extends EndToEnd {

    final String queuePath = "/queues/" + queue;
    final String topicPath = "/topics/" + queue;

    final BrokerApi api() {
        return broker().api().heldToItsContract();
    }
}
