package io.waybill.server.cli.demo;

/** One message as one consumer saw it. */
record ReceivedMessage(String consumer, String label) {}
