package io.waybill.server.cli.demo;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Prints what the consumers received, and holds it against what they should have. */
final class Transcript {

    private final PrintStream out;

    Transcript(PrintStream out) {
        this.out = out;
    }

    void scene(String title) {
        out.printf("%n%s%n", title);
    }

    void step(String action) {
        out.printf("%n  %s%n", action);
    }

    /** Order counts within each consumer, not between them. */
    void check(List<ReceivedMessage> received, List<ReceivedMessage> expected, String lesson)
            throws WrongDeliveryException {
        print(received);
        if (!byConsumer(received).equals(byConsumer(expected))) {
            out.println("    WRONG. It should have been:");
            print(expected);
            throw new WrongDeliveryException(lesson);
        }
        out.println("    ok: " + lesson);
    }

    /** Prints what the broker said about a message. */
    void checkAnswer(List<String> lines, boolean right, String lesson) throws WrongDeliveryException {
        lines.forEach(line -> out.println(("    " + line).stripTrailing()));
        if (!right) {
            throw new WrongDeliveryException(lesson);
        }
        out.println("    ok: " + lesson);
    }

    private void print(List<ReceivedMessage> deliveries) {
        if (deliveries.isEmpty()) {
            out.println("    nothing was received");
        }
        byConsumer(deliveries)
                .forEach((consumer, labels) -> out.println("    " + consumer + " <- " + String.join(", ", labels)));
    }

    private static Map<String, List<String>> byConsumer(List<ReceivedMessage> deliveries) {
        Map<String, List<String>> labels = new TreeMap<>();
        for (ReceivedMessage delivery : deliveries) {
            labels.computeIfAbsent(delivery.consumer(), consumer -> new ArrayList<>())
                    .add(delivery.label());
        }
        return labels;
    }
}
