package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SettingVerdict;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** ActiveMQ's own store, which is neither read nor changed. Says so if it holds data. */
final class ClassicStore {

    private static final Set<String> KAHA_DB = Set.of("kahaDB", "kahaDBPersistenceAdapter", "mKahaDB");
    private static final Pattern STORE_FILE = Pattern.compile("db\\.data|db-\\d+\\.log");
    private static final String OWN_STORE = "Waybill has its own store, in the data folder";
    private static final int MAX_FILES_SEARCHED = 10_000;

    private ClassicStore() {}

    static void judge(Element broker) {
        List<Element> stores = Stream.of("persistenceAdapter", "persistenceFactory")
                .flatMap(name -> broker.children(name).stream())
                .flatMap(wrapper -> wrapper.children().stream())
                .filter(store -> KAHA_DB.contains(store.name()))
                .toList();
        for (Element store : stores) {
            if (store.sets("locker")) {
                // The locker gets a verdict of its own, since it may be what keeps a standby from starting.
                store.attributeNames().forEach(name -> store.notNeeded(name, OWN_STORE));
                store.children("locker").forEach(locker -> locker.children().forEach(ClassicStore::judgeLocker));
                if (!store.attribute("locker").isEmpty()) {
                    store.refused("locker", UnusedSettings.HOLDS_MESSAGES);
                }
            } else {
                store.notNeeded(OWN_STORE);
            }
            noteData(store, broker);
        }
        if (!broker.sets("persistenceAdapter") && !broker.sets("persistenceFactory")) {
            noteData(broker, broker);
        }
    }

    private static void judgeLocker(Element locker) {
        if (locker.name().equals("shared-file-locker")) {
            locker.unsupported("a second broker on the same data folder stops, and does not wait as a standby");
        } else {
            locker.refused(UnusedSettings.HOLDS_MESSAGES);
        }
    }

    /** As in ActiveMQ, a relative path starts at the current folder. */
    static Path folder(SettingText directory) throws ConfigException {
        return directory
                .with(directory.value().replaceFirst("^file:(//(?=/))?", ""))
                .asPath()
                .toAbsolutePath();
    }

    private static void noteData(Element store, Element broker) {
        String advice = "to move its messages, keep ActiveMQ running on another port and run 'waybill migrate --from"
                + " tcp://HOST:PORT' (see docs/start/migrating.md)";
        try {
            Optional<SettingText> directory = store.peek("directory");
            Path folder = directory.isPresent() ? folder(directory.get()) : defaultFolder(broker);
            if (holdsData(folder)) {
                store.remark(
                        store.place(),
                        SettingVerdict.WARNING,
                        "the KahaDB store in " + folder + " is left as it is",
                        advice);
            }
        } catch (ConfigException | IOException | UncheckedIOException e) {
            if (!store.equals(broker)) {
                store.remark(
                        store.place(),
                        SettingVerdict.WARNING,
                        "the KahaDB store cannot be looked at, and is not read",
                        advice);
            }
        }
    }

    private static Path defaultFolder(Element broker) throws ConfigException {
        Optional<SettingText> data = broker.peek("dataDirectory");
        Optional<SettingText> name = broker.peek("brokerName");
        return (data.isPresent() ? folder(data.get()) : Path.of("activemq-data").toAbsolutePath())
                .resolve(name.isPresent() ? name.get().asPath() : Path.of("localhost"))
                .resolve("KahaDB");
    }

    /** Looks one folder deeper too, where mKahaDB keeps its stores. */
    private static boolean holdsData(Path folder) throws IOException {
        if (Files.notExists(folder)) {
            return false;
        }
        try (Stream<Path> files = Files.walk(folder.toRealPath(), 2)) {
            return files.limit(MAX_FILES_SEARCHED)
                    .anyMatch(file -> STORE_FILE
                            .matcher(String.valueOf(file.getFileName()))
                            .matches());
        }
    }
}
