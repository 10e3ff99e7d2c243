package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Several frames in one input. A separator survives insertions and deletions, which a length would not. */
final class InputSplitter {
    private static final String SEPARATOR = "<~>";

    private InputSplitter() {}

    /** Never empty. */
    static List<byte[]> split(byte[] input) {
        return Stream.of(new String(input, ISO_8859_1).split(SEPARATOR, -1))
                .map(piece -> piece.getBytes(ISO_8859_1))
                .toList();
    }

    static byte[] join(List<byte[]> pieces) {
        return pieces.stream()
                .map(piece -> new String(piece, ISO_8859_1))
                .collect(Collectors.joining(SEPARATOR))
                .getBytes(ISO_8859_1);
    }
}
