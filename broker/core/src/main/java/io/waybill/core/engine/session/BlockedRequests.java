package io.waybill.core.engine.session;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * One client's sends and commits that wait for room, in a line for each destination or transaction. A request can stand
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
    private final Set<Waiting> oldestFirst = new LinkedHashSet<>();
    private long bytes;

    boolean isEmpty() {
        return lines.isEmpty();
    }

    long bytes() {
        return bytes;
    }

    /** Carries out the request now if it can, and if no earlier one waits in any of its lines. */
    void submit(Supplier<List<?>> linesOfRequest, Request request) {
        boolean tried = lines.isEmpty();
        if (tried && request.attempt().run(false)) {
            return;
        }
        List<?> itsLines = linesOfRequest.get();
        if (tried
                || itsLines.stream().anyMatch(lines::containsKey)
                || !request.attempt().run(false)) {
            Waiting waiting = new Waiting(request, itsLines);
            itsLines.forEach(line ->
                    lines.computeIfAbsent(line, unused -> new ArrayDeque<>()).addLast(waiting));
            oldestFirst.add(waiting);
            bytes += request.bytes();
        }
    }

    /** What has piled up behind others. A sender that waits for its answer never adds to this. */
    long piledUpBytes() {
        long first = 0;
        for (Map.Entry<Object, ArrayDeque<Waiting>> line : lines.entrySet()) {
            Waiting head = line.getValue().getFirst();
            boolean countsHere = head.lines.get(0).equals(line.getKey());
            first += countsHere && (head.lines.size() == 1 || isFirstInAll(head)) ? head.request.bytes() : 0;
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
            if (isFirstInAll(first)
                    && first.request.attempt().run(holdsUpOthers(first) && piledUpBytes() > keepBytes)) {
                remove(first);
                first.lines.forEach(toTry::addFirst);
            }
        }
    }

    private boolean holdsUpOthers(Waiting waiting) {
        return waiting.lines.stream().anyMatch(line -> lineOf(line).size() > 1);
    }

    private boolean isFirstInAll(Waiting waiting) {
        return waiting.lines.stream().allMatch(line -> lineOf(line).getFirst() == waiting);
    }

    private void remove(Waiting first) {
        bytes -= first.request.bytes();
        oldestFirst.remove(first);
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
        oldestFirst.stream()
                .map(waiting -> waiting.request)
                .filter(Request::takenAsSent)
                .forEachOrdered(request -> request.attempt().run(true));
        oldestFirst.clear();
        lines.clear();
        bytes = 0;
    }
}
