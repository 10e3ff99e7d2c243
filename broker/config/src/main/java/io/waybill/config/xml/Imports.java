package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.ConfigFiles;
import io.waybill.config.settings.Finding;
import io.waybill.config.settings.SettingText;
import io.waybill.config.settings.SettingVerdict;
import io.waybill.config.settings.SourceLine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gathers the top-level elements of a file and of the local files that it imports. */
final class Imports {

    private static final int MAX_FILES = 100;
    private static final Set<String> WEB_CONSOLES = Set.of("jetty.xml", "jetty-spring.xml");
    private static final Set<String> STOCK_CONSOLE_ADDRESS = Set.of("127.0.0.1", "localhost", "8161");

    private final Placeholders placeholders;
    private final List<Finding> findings;
    private final Set<Path> seen = new HashSet<>();
    private final List<Tag> gathered = new ArrayList<>();

    private Imports(Placeholders placeholders, List<Finding> findings) {
        this.placeholders = placeholders;
        this.findings = findings;
    }

    static List<Tag> gather(Tag root, Placeholders placeholders, List<Finding> findings) throws ConfigException {
        Imports imports = new Imports(placeholders, findings);
        imports.seen.add(root.place().file().toAbsolutePath().normalize());
        imports.add(root);
        return imports.gathered;
    }

    private void add(Tag tag) throws ConfigException {
        if (tag.name().equals("import")) {
            follow(tag);
        } else if (tag.name().equals("beans") && tag.attribute("profile").isEmpty()) {
            for (Tag child : tag.children()) {
                add(child);
            }
        } else {
            gathered.add(tag);
        }
    }

    /** What a file that stays unread defines cannot be missed: a broker that refers to it is refused. */
    private void follow(Tag tag) throws ConfigException {
        String resource = tag.attribute("resource");
        if (WEB_CONSOLES.contains(fileNameOf(resource))) {
            judgeWebConsole(tag, resource);
            return;
        }
        SettingText location = placeholders.resolve(new SettingText(tag.place(), "resource", resource));
        if (Placeholders.isRemote(location)) {
            note(tag, SettingVerdict.UNSUPPORTED, "only local files are read");
            return;
        }
        boolean bare = !location.value().matches("(file|classpath\\*?):.*");
        Path named = bare ? tag.place().file().resolveSibling(location.asPath()) : placeholders.locate(location);
        List<Path> files = matching(named, tag.place());
        if (files.isEmpty()) {
            note(tag, SettingVerdict.UNSUPPORTED, "there is no such file, so it is left out");
            return;
        }
        note(tag, SettingVerdict.APPLIED, "");
        for (Path file : files) {
            if (seen.size() == MAX_FILES) {
                throw tag.place().error("more than " + MAX_FILES + " files are imported");
            }
            if (seen.add(file.toAbsolutePath().normalize())) {
                add(XmlDocument.parse(file, ConfigFiles.read(file, tag.place())));
            }
        }
    }

    /** The console is built in. But whoever moved ActiveMQ's must learn that this one stays where it is. */
    private void judgeWebConsole(Tag tag, String resource) {
        if (isMoved(tag.place().file().resolveSibling(fileNameOf(resource)))) {
            note(
                    tag,
                    SettingVerdict.UNSUPPORTED,
                    "the host and port that it gives the console are not used; set the key http");
        } else {
            note(tag, SettingVerdict.NOT_NEEDED, "the console is built in; the key http sets its address");
        }
    }

    private static boolean isMoved(Path jetty) {
        try {
            return XmlDocument.parse(jetty, ConfigFiles.read(jetty))
                    .tree()
                    .filter(bean -> bean.attribute("class").endsWith("WebConsolePort"))
                    .flatMap(bean -> bean.children().stream())
                    .anyMatch(property -> !STOCK_CONSOLE_ADDRESS.contains(property.attribute("value")));
        } catch (ConfigException missingOrBroken) {
            return false;
        }
    }

    /** The file's name may hold a {@code *}. */
    private static List<Path> matching(Path named, SourceLine place) throws ConfigException {
        String name = String.valueOf(named.getFileName());
        if (!name.contains("*")) {
            return Files.notExists(named) ? List.of() : List.of(named);
        }
        Pattern pattern = patternOf(name);
        try (Stream<Path> siblings = Files.list(named.resolveSibling(""))) {
            return siblings.filter(file ->
                            pattern.matcher(String.valueOf(file.getFileName())).matches())
                    .sorted()
                    .toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw place.error(named + " cannot be listed: " + e);
        }
    }

    /** Each part between stars takes the first place that fits and keeps it, so that many stars cannot backtrack. */
    private static Pattern patternOf(String name) {
        String[] parts = name.split("\\*", -1);
        StringBuilder pattern = new StringBuilder(Pattern.quote(parts[0]));
        for (int i = 1; i < parts.length - 1; i++) {
            pattern.append("(?>.*?").append(Pattern.quote(parts[i])).append(")");
        }
        return Pattern.compile(pattern + ".*" + Pattern.quote(parts[parts.length - 1]));
    }

    private static String fileNameOf(String resource) {
        return resource.substring(Math.max(resource.lastIndexOf('/'), resource.lastIndexOf(':')) + 1);
    }

    private void note(Tag tag, SettingVerdict verdict, String note) {
        String resource = tag.attribute("resource").replaceFirst("//[^/]*@", "//");
        findings.add(new Finding(tag.place(), verdict, "<import> of " + resource, note));
    }
}
