package io.waybill.simulation;

import java.io.IOException;

/** Something that a seed decides from end to end. */
@FunctionalInterface
interface SeededRun<T> {
    T from(long seed) throws IOException;
}
