package io.waybill.selector;

import static io.waybill.selector.LikePattern.ANY_ONE;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;

/**
 * Says after each character of a text which of some pieces end there, at a cost that does not depend on the pieces.
 * Plain ones are in an Aho-Corasick table. Those with {@code _} have a bit for each character, as in Shift-And.
 */
final class PieceAutomaton {

    static final int NONE = -1;

    private static final int ASCII = 128;

    /** The code points that the pieces name, sorted. A symbol is a place in it, or its length for any other. */
    private final int[] alphabet;

    private final char[] asciiSymbols = new char[ASCII];
    private final int symbols;

    /** By state and symbol. */
    private final char[] transitions;

    /** By state, the longest plain piece that ends in it. */
    private final int[] longestPiece;

    /** By plain piece, the longest other one with which it ends. */
    private final int[] shorterPiece;

    /** By symbol and word, the bits that take it. */
    private final long[] accepting;

    private final long[] firstBits;
    private final long[] lastBits;
    private final int[] pieceOfBit;

    /** The pieces are all different, and are known by their places in the list. */
    PieceAutomaton(List<int[]> pieces) {
        alphabet = alphabetOf(pieces);
        symbols = alphabet.length + 1;
        for (int each = 0; each < ASCII; each++) {
            asciiSymbols[each] = (char) searchSymbol(each);
        }
        int bits = lengthOf(pieces, true);
        int states = lengthOf(pieces, false) + 1;
        transitions = new char[states * symbols];
        longestPiece = new int[states];
        Arrays.fill(longestPiece, NONE);
        shorterPiece = new int[pieces.size()];
        firstBits = new long[(bits + Long.SIZE - 1) / Long.SIZE];
        lastBits = new long[firstBits.length];
        accepting = new long[firstBits.length * symbols];
        pieceOfBit = new int[bits];
        addPlain(pieces);
        linkFailures(states);
        addWild(pieces);
    }

    static int[] alphabetOf(List<int[]> pieces) {
        return pieces.stream()
                .flatMapToInt(Arrays::stream)
                .filter(each -> each != ANY_ONE)
                .distinct()
                .sorted()
                .toArray();
    }

    /** Of those with {@code _}, or of the others. */
    static int lengthOf(List<int[]> pieces, boolean wild) {
        return pieces.stream()
                .filter(piece -> isWild(piece) == wild)
                .mapToInt(piece -> piece.length)
                .sum();
    }

    private static boolean isWild(int[] piece) {
        return Arrays.stream(piece).anyMatch(each -> each == ANY_ONE);
    }

    private void addPlain(List<int[]> pieces) {
        int lastState = 0;
        for (int piece = 0; piece < pieces.size(); piece++) {
            if (!isWild(pieces.get(piece))) {
                int state = 0;
                for (int each : pieces.get(piece)) {
                    int cell = state * symbols + symbolOf(each);
                    transitions[cell] = transitions[cell] == 0 ? (char) ++lastState : transitions[cell];
                    state = transitions[cell];
                }
                longestPiece[state] = piece;
            }
        }
    }

    /** Breadth first, each state takes what it lacks from the state of its longest proper suffix. */
    private void linkFailures(int states) {
        int[] failure = new int[states];
        ArrayDeque<Integer> queue = new ArrayDeque<>(List.of(0));
        while (!queue.isEmpty()) {
            int state = queue.remove();
            if (longestPiece[state] == NONE) {
                longestPiece[state] = longestPiece[failure[state]];
            } else {
                shorterPiece[longestPiece[state]] = longestPiece[failure[state]];
            }
            for (int symbol = 0; symbol < symbols; symbol++) {
                int child = next(state, symbol);
                int fallback = state == 0 ? 0 : next(failure[state], symbol);
                if (child == 0) {
                    transitions[state * symbols + symbol] = (char) fallback;
                } else {
                    failure[child] = fallback;
                    queue.add(child);
                }
            }
        }
    }

    private void addWild(List<int[]> pieces) {
        int bit = 0;
        for (int piece = 0; piece < pieces.size(); piece++) {
            if (isWild(pieces.get(piece))) {
                firstBits[bit / Long.SIZE] |= 1L << bit;
                for (int each : pieces.get(piece)) {
                    for (int symbol = 0; symbol < symbols; symbol++) {
                        boolean takes = each == ANY_ONE || symbol == symbolOf(each);
                        accepting[symbol * words() + bit / Long.SIZE] |= takes ? 1L << bit : 0;
                    }
                    pieceOfBit[bit++] = piece;
                }
                lastBits[(bit - 1) / Long.SIZE] |= 1L << (bit - 1);
            }
        }
    }

    int symbolOf(int codePoint) {
        return codePoint < ASCII ? asciiSymbols[codePoint] : searchSymbol(codePoint);
    }

    private int searchSymbol(int codePoint) {
        int place = Arrays.binarySearch(alphabet, codePoint);
        return place < 0 ? alphabet.length : place;
    }

    /** A text starts in state 0. */
    int next(int state, int symbol) {
        return transitions[state * symbols + symbol];
    }

    int longestPiece(int state) {
        return longestPiece[state];
    }

    int shorterPiece(int piece) {
        return shorterPiece[piece];
    }

    /** How many longs the bits take. They are all 0 at the start of a text. */
    int words() {
        return firstBits.length;
    }

    /** The next value of one word. {@code carry} is the former top bit of the word before it. */
    long nextBits(int word, long bits, long carry, int symbol) {
        return (bits << 1 | carry | firstBits[word]) & accepting[symbol * words() + word];
    }

    /** The bits of that word at which a piece ends. */
    long lastBits(int word) {
        return lastBits[word];
    }

    int pieceOfBit(int bit) {
        return pieceOfBit[bit];
    }

    long heapBytes() {
        return 2L * (ASCII + transitions.length)
                + 4L * (alphabet.length + longestPiece.length + shorterPiece.length + pieceOfBit.length)
                + 8L * accepting.length;
    }
}
