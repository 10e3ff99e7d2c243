package io.waybill.simulation.client;

import io.waybill.core.port.Selector;
import io.waybill.core.port.Selectors;
import io.waybill.simulation.seed.SeededRandom;
import java.util.List;

/** The simulation's selector language: a selector is a colour, and matches messages that have it as their type. */
public final class ColourSelectors implements Selectors {

    public static final List<String> ALL = List.of("red", "blue");

    /** A selector, or as often null. */
    public static String orNone(SeededRandom random) {
        return random.oneIn(2) ? null : random.pick(ALL);
    }

    @Override
    public Selector compile(String text) {
        return (message, redeliveries) -> text.equals(message.type());
    }
}
