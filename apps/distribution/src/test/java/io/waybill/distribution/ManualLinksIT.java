package io.waybill.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.process.Program;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A reader can follow every link and find every page, in a checkout and in the unpacked archive. */
class ManualLinksIT {

    @TempDir
    static Path elsewhere;

    private static Path installation;

    @BeforeAll
    static void install() throws IOException {
        installation = Archive.unpackInto(elsewhere);
    }

    static Stream<Path> roots() {
        return Stream.of(Program.launcher().normalize().getParent(), installation);
    }

    @ParameterizedTest
    @MethodSource("roots")
    void everyLinkLeadsToAFileAndItsHeading(Path root) throws IOException {
        Map<Path, MarkdownPage> pages = pagesUnder(root);
        List<String> broken = new ArrayList<>();

        for (MarkdownPage page : pages.values()) {
            for (URI link : relativeLinks(page)) {
                Path file = fileOf(link, page);
                boolean hasAnchor = link.getFragment() == null
                        || (pages.containsKey(file) && pages.get(file).anchors().contains(link.getFragment()));
                if (!file.startsWith(root) || !Files.exists(file) || !hasAnchor) {
                    broken.add(root.relativize(page.file()) + ": " + link);
                }
            }
        }

        assertThat(pages).containsKey(root.resolve("docs/start/concepts.md"));
        assertThat(broken).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("roots")
    void linksFromTheReadmeReachEveryPageOfTheManual(Path root) throws IOException {
        Map<Path, MarkdownPage> pages = pagesUnder(root);
        Set<Path> reached = new HashSet<>();
        Deque<Path> toRead = new ArrayDeque<>(List.of(root.resolve("README.md")));

        while (!toRead.isEmpty()) {
            MarkdownPage page = pages.get(toRead.remove());
            if (page != null && reached.add(page.file())) {
                relativeLinks(page).forEach(link -> toRead.add(fileOf(link, page)));
            }
        }

        assertThat(pagesUnder(root.resolve("docs")).keySet())
                .isNotEmpty()
                .filteredOn(page -> !reached.contains(page))
                .isEmpty();
    }

    /** The internals and the method of the benchmarks are for readers who have the source. */
    @Test
    void noListingInTheArchiveNeedsACheckout() throws IOException {
        assertThat(pagesUnder(installation).values().stream()
                        .filter(page -> !page.file().startsWith(installation.resolve("docs/internals")))
                        .filter(page -> !page.file().endsWith("performance.md"))
                        .flatMap(page -> page.listings().stream()
                                .flatMap(listing -> listing.getLiteral().lines())
                                .map(line -> installation.relativize(page.file()) + ": " + line)))
                .isNotEmpty()
                .noneMatch(line -> line.matches(".* (\\./waybill |mvn |apps/|bench/run).*"));
    }

    private static List<URI> relativeLinks(MarkdownPage page) {
        return page.targets().stream()
                .map(URI::create)
                .filter(link -> !link.isAbsolute())
                .toList();
    }

    private static Path fileOf(URI link, MarkdownPage page) {
        return link.getPath().isEmpty()
                ? page.file()
                : page.file().resolveSibling(link.getPath()).normalize();
    }

    private static Map<Path, MarkdownPage> pagesUnder(Path root) throws IOException {
        Map<Path, MarkdownPage> pages = new TreeMap<>();
        Files.walkFileTree(root, new SimpleFileVisitor<>() {
            /** Other modules are being built meanwhile, so their output is not even entered. */
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                boolean generated = folder.getFileName().toString().matches("\\..*|target|node_modules|results|data");
                return generated && !folder.equals(root) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (file.toString().endsWith(".md")) {
                    pages.put(file, MarkdownPage.read(file));
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return pages;
    }
}
