package io.waybill.config.tree;

import io.waybill.config.settings.Place;
import io.waybill.config.settings.Text;
import java.nio.file.Path;

/** A single value, under the name that its own file has for it. */
public final class Scalar implements Node {

    private final Text text;
    private String portable;

    public Scalar(Text text) {
        this.text = text;
        this.portable = text.value();
    }

    public Text text() {
        return text;
    }

    @Override
    public Place place() {
        return text.place();
    }

    /** Notes which file a relative path means. */
    public void resolvesTo(Path absolute) {
        portable = absolute.toString();
    }

    /** The value, spelled so that it means the same in a file in any folder. */
    public String portable() {
        return portable;
    }
}
