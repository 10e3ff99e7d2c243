package io.waybill.core.engine;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One client's sends and commits that wait for room, in a line for each destination or transaction. A commit can stand
 * in several lines, and is tried only when it is first in all of them.
 */
final class BlockedRequests {

    @FunctionalInterface
    interface Attempt {
        /** Returns whether the request is dealt with, which with {@code force} it always is. */
        boolean run(boolean force);
    }

    /** {@code takenAsSent} says that the sender has moved on, and will not send it again if the connection ends. */
    record Request(int bytes, boolean takenAsSent, Attempt attempt) {}

    private static final class Waiting {
        final Request request;
        final List<?> lines;

        Waiting(Request request, List<?> lines) {
            this.request = request;
            this.lines = lines;
        }
    }

    private final Map<Object, ArrayDeque<Waiting>> lines = new LinkedHashMap<>();
    private long bytes;

    boolean isEmpty() {
        return lines.isEmpty();
    }

    long bytes() {
        return bytes;
    }

    /** Carries out the request now if it can, and if no earlier one waits in any of its lines. */
    void submit(List<?> itsLines, Request request) {
        if ((!lines.isEmpty() && itsLines.stream().anyMatch(lines::containsKey))
                || !request.attempt().run(false)) {
            Waiting waiting = new Waiting(request, itsLines);
            itsLines.forEach(line ->
                    lines.computeIfAbsent(line, unused -> new ArrayDeque<>()).addLast(waiting));
            bytes += request.bytes();
        }
    }

    /** What has piled up behind the first of each line. A sender that waits for its answer never adds to this. */
    long piledUpBytes() {
        long first = 0;
        for (ArrayDeque<Waiting> line : lines.values()) {
            first += line.getFirst().request.bytes();
        }
        return bytes - first;
    }

    /** Tries each line again, and lets requests past their limit until no more than {@code keepBytes} is piled up. */
    void retry(long keepBytes) {
        ArrayDeque<Object> toTry = new ArrayDeque<>(lines.keySet());
        while (!toTry.isEmpty()) {
            ArrayDeque<Waiting> line = lines.get(toTry.removeFirst());
            if (line == null) {
                continue;
            }
            Waiting first = line.getFirst();
            if (isFirstInAll(first) && first.request.attempt().run(line.size() > 1 && piledUpBytes() > keepBytes)) {
                remove(first);
                first.lines.forEach(toTry::addFirst);
            }
        }
    }

    private boolean isFirstInAll(Waiting waiting) {
        return waiting.lines.stream().allMatch(line -> lineOf(line).getFirst() == waiting);
    }

    private void remove(Waiting first) {
        bytes -= first.request.bytes();
        for (Object key : first.lines) {
            ArrayDeque<Waiting> line = lineOf(key);
            line.removeFirst();
            if (line.isEmpty()) {
                lines.remove(key);
            }
        }
    }

    private ArrayDeque<Waiting> lineOf(Object key) {
        return Objects.requireNonNull(lines.get(key));
    }

    /** The connection ends. What its sender takes as sent goes in over the limit rather than be lost. */
    void end() {
        for (ArrayDeque<Waiting> line : lines.values()) {
            line.stream()
                    .map(waiting -> waiting.request)
                    .filter(Request::takenAsSent)
                    .forEachOrdered(request -> request.attempt().run(true));
        }
        lines.clear();
        bytes = 0;
    }
}
