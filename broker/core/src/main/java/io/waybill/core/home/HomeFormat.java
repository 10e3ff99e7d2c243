package io.waybill.core.home;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.core.policy.DestinationPattern;
import io.waybill.core.policy.HomeMap;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * How a history is stored, and a report is sent. Each is a run of fields in UTF-8. A field is its length, a colon and its
 * text, and a list begins with a field that has its size.
 */
public final class HomeFormat {
    private static final int UNCOUNTED = -1;

    private HomeFormat() {}

    public static byte[] encode(HomeHistory history) {
        return new Writer().history(history).bytes();
    }

    public static byte[] encode(HomeMap map) {
        return new Writer().map(map).bytes();
    }

    public static byte[] encode(Collection<String> names) {
        var writer = new Writer();
        return writer.list(names, writer::field).bytes();
    }

    public static byte[] encode(HomeReport report) {
        return new Writer().report(report).bytes();
    }

    /** Throws {@link IllegalArgumentException} for anything but a history. */
    public static HomeHistory history(byte[] bytes) {
        return new Reader(bytes).history();
    }

    /** Throws {@link IllegalArgumentException} for anything but a map. */
    public static HomeMap map(byte[] bytes) {
        return new Reader(bytes).map();
    }

    /** Throws {@link IllegalArgumentException} for anything but a list of names. */
    public static List<String> names(byte[] bytes) {
        var reader = new Reader(bytes);
        return reader.list(reader::field);
    }

    /** Throws {@link IllegalArgumentException} for anything but a report. */
    public static HomeReport report(byte[] bytes) {
        return new Reader(bytes).report(true);
    }

    private static final class Writer {
        private final StringBuilder out = new StringBuilder();

        Writer report(HomeReport report) {
            field(report.broker()).field(report.epoch()).map(report.first()).history(report.history());
            Leftovers leftovers = report.leftovers();
            if (leftovers == null) {
                field(UNCOUNTED);
            } else {
                field(leftovers.shift()).list(leftovers.hashes(), this::field);
            }
            return list(report.answers().values(), this::report);
        }

        Writer history(HomeHistory history) {
            return map(history.current()).list(history.formers(), this::map).list(history.lost(), this::field);
        }

        Writer map(HomeMap map) {
            return list(map.rules(), rule -> field(rule.queues()).list(rule.homes(), this::field));
        }

        private <T> Writer list(Collection<T> items, Consumer<T> writer) {
            field(items.size());
            items.forEach(writer);
            return this;
        }

        private Writer field(Object value) {
            String text = value.toString();
            out.append(text.length()).append(':').append(text);
            return this;
        }

        byte[] bytes() {
            return out.toString().getBytes(UTF_8);
        }
    }

    private static final class Reader {
        private final String in;
        private int at;

        Reader(byte[] bytes) {
            in = new String(bytes, UTF_8);
        }

        HomeReport report(boolean mayHaveAnswers) {
            String broker = field();
            long epoch = Long.parseLong(field());
            HomeMap first = map();
            HomeHistory history = history();
            int shift = Integer.parseInt(field());
            Leftovers leftovers =
                    shift == UNCOUNTED ? null : new Leftovers(shift, Set.copyOf(list(() -> Long.parseLong(field()))));
            Map<String, HomeReport> answers = new HashMap<>();
            for (int left = Integer.parseInt(field()); left > 0; left--) {
                if (!mayHaveAnswers) {
                    throw new IllegalArgumentException("an answer has answers of its own");
                }
                HomeReport answer = report(false);
                answers.put(answer.broker(), answer);
            }
            return new HomeReport(broker, epoch, first, history, leftovers, answers);
        }

        HomeHistory history() {
            return new HomeHistory(map(), list(this::map), Set.copyOf(list(this::field)));
        }

        HomeMap map() {
            return new HomeMap(list(() -> new HomeMap.Rule(DestinationPattern.parse(field()), list(this::field))));
        }

        private <T> List<T> list(Supplier<T> reader) {
            return Stream.generate(reader).limit(Integer.parseInt(field())).toList();
        }

        private String field() {
            int colon = in.indexOf(':', at);
            int length = colon < 0 ? -1 : Integer.parseInt(in, at, colon, 10);
            if (length < 0 || length >= in.length() - colon) {
                throw new IllegalArgumentException("a field at " + at + " is cut short");
            }
            at = colon + 1 + length;
            return in.substring(colon + 1, at);
        }
    }
}
