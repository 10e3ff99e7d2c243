package io.waybill.server.demo;

/** One message as one consumer saw it. */
record ReceivedMessage(String consumer, String label) {}
