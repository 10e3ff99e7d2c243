package io.waybill.store;

import java.util.concurrent.Executor;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;

/**
 * The threads, time and chance that the store is given, so that a simulation can supply its own. Each executor runs
 * one task at a time, and stops the broker if a task throws.
 *
 * @param upkeep for checkpoints, compaction and spare files
 * @param salts unpredictable numbers, from any thread
 */
public record StoreEnvironment(
        Executor engine, Executor writer, Executor reader, Executor upkeep, LongSupplier nanoTime, IntSupplier salts) {}
