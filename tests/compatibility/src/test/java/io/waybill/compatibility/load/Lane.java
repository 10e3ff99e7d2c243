package io.waybill.compatibility.load;

/** The destinations of the load. */
enum Lane {
    STICKY("load.sticky"),

    /** The broker retries what fails here. */
    STRICT("load.strict"),

    /** A topic with one durable subscription. */
    DURABLE("load.durable"),

    /** Its consumer stays far behind, so that a few old messages lie in each segment and only a rewrite frees it. */
    LAGGING("load.lagging");

    final String destination;

    Lane(String destination) {
        this.destination = destination;
    }
}
