package io.waybill.core.engine;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One client's sends and commits that wait for room, in a line for each destination or transaction. */
final class BlockedRequests {

    @FunctionalInterface
    interface Attempt {
        /** Returns whether the request is dealt with, which with {@code force} it always is. */
        boolean run(boolean force);
    }

    /** {@code takenAsSent} says that the sender has moved on, and will not send it again if the connection ends. */
    record Request(int bytes, boolean takenAsSent, Attempt attempt) {}

    private final Map<Object, ArrayDeque<Request>> lines = new LinkedHashMap<>();
    private long bytes;

    boolean isEmpty() {
        return lines.isEmpty();
    }

    long bytes() {
        return bytes;
    }

    /** Carries out the request now if it can, and if no earlier one waits in its line. */
    void submit(Object line, Request request) {
        if ((!lines.isEmpty() && lines.containsKey(line)) || !request.attempt().run(false)) {
            lines.computeIfAbsent(line, unused -> new ArrayDeque<>()).addLast(request);
            bytes += request.bytes();
        }
    }

    /** What has piled up behind the first of each line. A sender that waits for its answer never adds to this. */
    long piledUpBytes() {
        long first = 0;
        for (ArrayDeque<Request> line : lines.values()) {
            first += line.getFirst().bytes();
        }
        return bytes - first;
    }

    /** Tries each line again, and lets requests past their limit until no more than {@code keepBytes} is piled up. */
    void retry(long keepBytes) {
        for (ArrayDeque<Request> line : List.copyOf(lines.values())) {
            while (!line.isEmpty() && line.getFirst().attempt().run(line.size() > 1 && piledUpBytes() > keepBytes)) {
                bytes -= line.removeFirst().bytes();
            }
            if (line.isEmpty()) {
                lines.values().remove(line);
            }
        }
    }

    /** The connection ends. What its sender takes as sent goes in over the limit rather than be lost. */
    void end() {
        for (ArrayDeque<Request> line : lines.values()) {
            line.stream()
                    .filter(Request::takenAsSent)
                    .forEachOrdered(request -> request.attempt().run(true));
        }
        lines.clear();
        bytes = 0;
    }
}
