package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.Settings;
import io.waybill.config.settings.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Walks the whole file and acts on each {@link Verdict}, so that no setting is dropped in silence. */
final class Leftovers {

    static final String IGNORED = " is not supported in this version and has no effect";

    private final Placeholders placeholders;
    private final Settings settings;

    Leftovers(Placeholders placeholders, Settings settings) {
        this.placeholders = placeholders;
        this.settings = settings;
    }

    void judge(Element element) throws ConfigException {
        for (String attribute : element.attributes().keySet()) {
            act(Verdict.ofAttribute(element, attribute), element, attribute + " on " + element);
        }
        if (element.name().equals("kahaDB")) {
            warnIfItHoldsData(element);
        }
        for (Element child : element.children()) {
            Verdict verdict = Verdict.ofElement(element, child);
            if (verdict == Verdict.UNDERSTOOD) {
                judge(child);
            } else {
                act(verdict, child, child.toString());
                refuseWhatHidesIn(child);
            }
        }
    }

    private void refuseWhatHidesIn(Element skipped) throws ConfigException {
        for (Element inner : skipped.tree().toList()) {
            act(Verdict.insideSkipped(inner), inner, inner.toString());
        }
    }

    private void act(Verdict verdict, Element at, String subject) throws ConfigException {
        switch (verdict) {
            case UNDERSTOOD, NOT_NEEDED -> {}
            case IGNORED -> settings.warn(at.place(), subject + IGNORED);
            case GUARDS_ACCESS -> throw refusal(at, subject, "could let in clients that it keeps out");
            case HOLDS_MESSAGES -> throw refusal(at, subject, "would not keep messages as it does");
        }
    }

    private static ConfigException refusal(Element at, String subject, String risk) {
        return at.place()
                .error(subject + " is not supported in this version, and a broker without it " + risk
                        + "; remove it to start all the same");
    }

    private void warnIfItHoldsData(Element kahaDb) {
        try {
            Optional<Text> directory = placeholders.attribute(kahaDb, "directory");
            if (directory.isPresent()) {
                Path folder = directory.get().asPath();
                if (Files.exists(folder.resolve("db.data"))) {
                    settings.warn(
                            kahaDb.place(),
                            "the KahaDB store in " + folder
                                    + " is left as it is, and messages in it are not delivered");
                }
            }
        } catch (ConfigException unresolved) {
            settings.warn(kahaDb.place(), "the KahaDB store is not read, and messages in it are not delivered");
        }
    }
}
