package io.waybill.compatibility.http;

import io.waybill.compatibility.fixture.EndToEnd;

/** Adds the API, and the paths of the test's own queue and topic. */
abstract class OverHttp extends EndToEnd {

    final String queuePath = "/queues/" + queue;
    final String topicPath = "/topics/" + queue;

    final Api api() {
        return new Api(broker());
    }
}
