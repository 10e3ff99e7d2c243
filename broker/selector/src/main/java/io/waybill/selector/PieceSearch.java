package io.waybill.selector;

import static io.waybill.selector.PieceAutomaton.NONE;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the pieces that stand between two {@code %}, for all of a selector's patterns with one subject, in one pass
 * over the text. Each pattern takes the first place of each of its pieces in turn, which leaves most room for the rest.
 */
final class PieceSearch {

    /** The characters of a selector's pieces, each counted by how many different ones there are, but at least 128. */
    static final int MAX_WEIGHT = 1 << 20;

    static final int MIN_CHAR_WEIGHT = 128;

    /** In the different pieces with {@code _} of one subject. Each 64 add to the time for each character. */
    static final int MAX_WILD_CHARS = 256;

    private static final int OBJECTS_BYTES = 384;
    private static final int PIECE_BYTES = 64;

    /** @param skipped how many code points its prefix takes */
    private record Pattern(int skipped, int[] pieces) {}

    private final List<Pattern> patterns = new ArrayList<>();
    private final List<int[]> pieces = new ArrayList<>();
    private final Map<IntBuffer, Integer> pieceNumbers = new HashMap<>();
    private long chars;
    private @Nullable PieceAutomaton automaton;

    /** Returns the pattern's number. */
    int add(int skipped, List<int[]> itsPieces) {
        patterns.add(
                new Pattern(skipped, itsPieces.stream().mapToInt(this::numberOf).toArray()));
        return patterns.size() - 1;
    }

    private int numberOf(int[] piece) {
        chars += piece.length;
        return pieceNumbers.computeIfAbsent(IntBuffer.wrap(piece), unused -> {
            pieces.add(piece);
            return pieces.size() - 1;
        });
    }

    long weight() {
        return chars * Math.max(MIN_CHAR_WEIGHT, PieceAutomaton.alphabetOf(pieces).length);
    }

    int wildChars() {
        return PieceAutomaton.lengthOf(pieces, true);
    }

    /** Call it once all patterns are added. Returns what it then takes on the heap. */
    long complete() {
        pieceNumbers.clear();
        automaton = pieces.isEmpty() ? null : new PieceAutomaton(pieces);
        return OBJECTS_BYTES + (automaton == null ? 0 : automaton.heapBytes() + (long) PIECE_BYTES * pieces.size());
    }

    /** By pattern, the index in the text at which its last piece ends, or the largest int if one is missing. */
    int[] ends(String text) {
        return new Pass(Objects.requireNonNull(automaton)).over(text);
    }

    /** Each pattern that is not through yet stands in the list of the piece that it waits for. */
    private final class Pass {

        private final PieceAutomaton machine;
        private final int[] ends = new int[patterns.size()];
        private final int[] piecesFound = new int[patterns.size()];
        private final int[] earliestStart = new int[patterns.size()];
        private final int[] nextWaiting = new int[patterns.size()];
        private final int[] firstWaiting = new int[pieces.size()];

        /** By piece, the last round in which nobody waited for it or for a shorter one with which it ends. */
        private final int[] unwantedIn = new int[pieces.size()];

        /** The bits whose pieces nobody has waited for since the round began. */
        private final long[] unwantedBits;

        /** A new one begins whenever a pattern turns to another piece. */
        private int round = 1;

        private int unfinished = patterns.size();

        Pass(PieceAutomaton machine) {
            this.machine = machine;
            unwantedBits = new long[machine.words()];
            Arrays.fill(ends, Integer.MAX_VALUE);
            Arrays.fill(firstWaiting, NONE);
            for (int pattern = 0; pattern < patterns.size(); pattern++) {
                earliestStart[pattern] = patterns.get(pattern).skipped();
                await(pattern);
            }
        }

        int[] over(String text) {
            long[] bits = new long[machine.words()];
            int state = 0;
            int at = 0;
            for (int position = 1; at < text.length() && unfinished > 0; position++) {
                int codePoint = text.codePointAt(at);
                at += Character.charCount(codePoint);
                int symbol = machine.symbolOf(codePoint);
                state = machine.next(state, symbol);
                int longest = machine.longestPiece(state);
                if (mayBeWanted(longest)) {
                    foundPlain(longest, position, at);
                }
                long carry = 0;
                for (int word = 0; word < bits.length; word++) {
                    long former = bits[word];
                    bits[word] = machine.nextBits(word, former, carry, symbol);
                    carry = former >>> (Long.SIZE - 1);
                    long ended = bits[word] & machine.lastBits(word) & ~unwantedBits[word];
                    if (ended != 0) {
                        foundWild(word, ended, position, at);
                    }
                }
            }
            return ends;
        }

        private boolean mayBeWanted(int piece) {
            return piece != NONE && unwantedIn[piece] != round;
        }

        private void foundPlain(int longest, int position, int at) {
            boolean wanted = false;
            for (int piece = longest; mayBeWanted(piece); piece = machine.shorterPiece(piece)) {
                wanted |= found(piece, position, at);
            }
            for (int piece = longest; !wanted && mayBeWanted(piece); piece = machine.shorterPiece(piece)) {
                unwantedIn[piece] = round;
            }
        }

        private void foundWild(int word, long ended, int position, int at) {
            for (long left = ended; left != 0; left &= left - 1) {
                if (!found(machine.pieceOfBit(word * Long.SIZE + Long.numberOfTrailingZeros(left)), position, at)) {
                    unwantedBits[word] |= Long.lowestOneBit(left);
                }
            }
        }

        /** The piece ends after {@code position} code points, at the index {@code at}. Returns whether any waited. */
        private boolean found(int piece, int position, int at) {
            int first = firstWaiting[piece];
            firstWaiting[piece] = NONE;
            for (int pattern = first; pattern != NONE; ) {
                int following = nextWaiting[pattern];
                if (position - pieces.get(piece).length < earliestStart[pattern]) {
                    await(pattern);
                } else if (++piecesFound[pattern] == patterns.get(pattern).pieces().length) {
                    ends[pattern] = at;
                    unfinished--;
                } else {
                    earliestStart[pattern] = position;
                    round++;
                    Arrays.fill(unwantedBits, 0);
                    await(pattern);
                }
                pattern = following;
            }
            return first != NONE;
        }

        private void await(int pattern) {
            int piece = patterns.get(pattern).pieces()[piecesFound[pattern]];
            nextWaiting[pattern] = firstWaiting[piece];
            firstWaiting[piece] = pattern;
        }
    }
}
