package io.waybill.trace.fact;

import io.waybill.core.record.Reason;

/** Which record a fact comes from, and its when, who and why. */
public record RecordStamp(long sequence, long timeMs, Actor actor, Reason reason) {}
