package io.waybill.server.demo;

/** One message as one consumer saw it. */
record Delivery(String consumer, String label) {}
