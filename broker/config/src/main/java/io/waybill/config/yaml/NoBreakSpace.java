package io.waybill.config.yaml;

/** Text pasted from a web page has these, and a parser's error then points at a line that looks right. */
public final class NoBreakSpace {
    private NoBreakSpace() {}

    /** What to add to a syntax error in this YAML; empty if it holds none. */
    public static String hintFor(String source) {
        int at = source.indexOf(0xA0);
        return at < 0
                ? ""
                : "; line " + source.substring(0, at + 1).lines().count()
                        + " holds a no-break space (U+00A0), which YAML does not take for a space";
    }
}
