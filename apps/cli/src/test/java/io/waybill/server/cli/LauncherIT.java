package io.waybill.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.waybill.support.process.ChildProcess;
import io.waybill.support.process.Program;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real ./waybill in a small checkout, whose "Maven" counts its runs and packages {@link Probe}. */
class LauncherIT {

    private static final String MAVEN = """
            #!/bin/sh
            echo build >> builds
            echo chatter
            [ ! -f broken ] || { echo "Source.java: cannot find symbol"; exit 1; }
            mkdir -p apps/cli/target/lib
            cp probe.jar apps/cli/target/waybill.jar
            touch apps/cli/target/packaged.classpath
            """;

    private final List<ChildProcess> runs = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();

    @TempDir
    Path folder;

    private Path checkout;
    private Path source;
    private Path launcher;

    /** Prints its words, JVM options and jar. Asked to, it then stays alive until its input ends. */
    public static final class Probe {
        private Probe() {}

        public static void main(String[] words) throws IOException {
            System.out.println(
                    List.of(words) + " " + ManagementFactory.getRuntimeMXBean().getInputArguments() + " jar="
                            + System.getProperty("java.class.path"));
            if (List.of(words).contains("stay")) {
                System.in.readAllBytes();
            }
        }
    }

    @BeforeEach
    void layOutACheckout() throws IOException {
        checkout = Files.createDirectory(folder.resolve("my checkout"));
        launcher = Files.copy(Program.launcher(), checkout.resolve("waybill"), StandardCopyOption.COPY_ATTRIBUTES);
        Files.copy(
                Program.launcher().resolveSibling("apps/distribution/checkout.sh"),
                Files.createDirectories(checkout.resolve("apps/distribution")).resolve("checkout.sh"));
        source = Files.createFile(Files.createDirectories(checkout.resolve("broker/core/src/main"))
                .resolve("Source.java"));
        Files.createFile(checkout.resolve("pom.xml"));
        Files.createFile(checkout.resolve("broker/core/pom.xml"));
        packageProbe(checkout.resolve("probe.jar"));

        Path bin = Files.createDirectory(folder.resolve("bin"));
        Files.setPosixFilePermissions(
                Files.writeString(bin.resolve("mvn"), MAVEN), PosixFilePermissions.fromString("rwx------"));
        environment.put("PATH", bin + ":" + System.getenv("PATH"));
        ageEverything();
    }

    @AfterEach
    void endProcesses() {
        runs.forEach(ChildProcess::close);
    }

    @Test
    void twoAtOnceBuildOnceAndQuietlyThenPassTheirWordsOn() throws Exception {
        Files.createSymbolicLink(folder.resolve("link"), Path.of("my checkout/waybill"));
        launcher = Files.createSymbolicLink(folder.resolve("bin/waybill"), Path.of("../link"));

        for (ChildProcess run : List.of(launch("a b", "*"), launch("a b", "*"))) {
            assertThat(run.exitStatus()).isZero();
            assertThat(run.out()).hasLineCount(1).startsWith("[a b, *] ").contains("UseParallelGC");
            assertThat(run.err()).isEmpty();
        }
        assertThat(builds()).isEqualTo(1);
    }

    @Test
    void itRebuildsAfterAnEditOrADeletionAndOnlyThen() throws Exception {
        finish();
        finish();
        assertThat(builds()).isEqualTo(1);

        ageEverything();
        Files.writeString(source, "edited");
        finish();
        assertThat(builds()).isEqualTo(2);

        ageEverything();
        Files.delete(source);
        finish();
        assertThat(builds()).isEqualTo(3);
    }

    @Test
    void itRunsWhatSomeoneElsesBuildPackagedWithoutBuildingAgain() throws Exception {
        Path before = jarOf(finish());
        ageEverything();
        Files.writeString(source, "edited");

        Program.of(folder.resolve("bin/mvn").toString()).in(checkout).output();

        assertThat(jarOf(finish())).isNotEqualTo(before);
        assertThat(before).doesNotExist();
        assertThat(builds()).isEqualTo(2);
    }

    @Test
    void aRebuildLeavesTheJarsOfARunningBrokerAlone() throws Exception {
        Path inUse = jarOf(launch("stay").awaitLine());
        ageEverything();
        Files.writeString(source, "edited");

        assertThat(jarOf(finish())).isNotEqualTo(inUse);
        assertThat(inUse).exists();
    }

    @Test
    void aFailedBuildShowsItsOutputAndIsTriedAgainNextTime() throws Exception {
        Path broken = Files.createFile(checkout.resolve("broken"));

        ChildProcess failed = launch();

        assertThat(failed.exitStatus()).isEqualTo(1);
        assertThat(failed.err()).contains("cannot find symbol", "waybill: the build failed");
        Files.delete(broken);
        assertThat(finish()).startsWith("[] ");
    }

    @Test
    void theLockOfAKilledLauncherIsTakenOver() throws Exception {
        ChildProcess gone = Program.of("true").run();
        Path copies = Files.createDirectories(checkout.resolve("apps/cli/target/launcher"));
        Files.createSymbolicLink(copies.resolve("lock"), Path.of(Long.toString(gone.pid())));

        assertThat(finish()).startsWith("[] ");
    }

    @Test
    void javaOptsMayChooseTheCollectorAndAnUnusableClassArchiveGoesUnmentioned() throws Exception {
        assertThat(jarOf(finish()).resolveSibling("cache"))
                .isDirectoryContaining(archive -> archive.toFile().length() > 0);
        environment.put("JAVA_OPTS", "-XX:+UseSerialGC -XX:ObjectAlignmentInBytes=16");

        assertThat(finish()).hasLineCount(1).contains("UseSerialGC").doesNotContain("UseParallelGC");
    }

    @Test
    void aBrokerDoesNotWaitForAClassArchiveButTheNextStartHasIt() throws Exception {
        Path cache = jarOf(finish()).resolveSibling("cache");
        Files.move(cache, folder.resolve("removed"));

        assertThat(launch("serve").awaitLine()).doesNotContain("SharedArchiveFile");

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(cache).isDirectoryContaining("glob:**.jsa"));
        assertThat(launch("serve").awaitLine()).contains("SharedArchiveFile");
    }

    @Test
    void aWrongJavaHomeIsNamed() throws Exception {
        environment.put("JAVA_HOME", folder.toString());

        ChildProcess run = launch();

        assertThat(run.exitStatus()).isEqualTo(1);
        assertThat(run.err()).hasLineCount(1).contains(folder + "/bin/java", "JAVA_HOME");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.8.0_452-b09", "11.0.27+6", "16+36"})
    void aJavaThatIsTooOldIsNamedBeforeAnyBuild(String version) throws Exception {
        Files.setPosixFilePermissions(
                Files.writeString(
                        folder.resolve("bin/java"), "#!/bin/sh\necho 'openjdk full version \"" + version + "\"' >&2"),
                PosixFilePermissions.fromString("rwx------"));
        environment.put("JAVA_HOME", folder.toString());

        ChildProcess run = launch();

        assertThat(run.exitStatus()).isEqualTo(1);
        assertThat(run.err()).hasLineCount(1).contains("is Java " + version, "17 or later");
        assertThat(checkout.resolve("builds")).doesNotExist();
    }

    private ChildProcess launch(String... words) throws IOException {
        ChildProcess run =
                Program.waybill(launcher, words).in(folder).env(environment).start();
        runs.add(run);
        return run;
    }

    private String finish() throws Exception {
        ChildProcess run = launch();
        assertThat(run.exitStatus()).as(run.err()).isZero();
        assertThat(run.err()).isEmpty();
        return run.out().strip();
    }

    private int builds() throws IOException {
        return Files.readAllLines(checkout.resolve("builds")).size();
    }

    private static Path jarOf(String probeLine) {
        return Path.of(probeLine.substring(probeLine.indexOf("jar=") + "jar=".length()));
    }

    /** Makes the next change newer than every file so far, however coarse the file system's clock. */
    private void ageEverything() throws IOException {
        FileTime past = FileTime.from(Instant.now().minusSeconds(60));
        try (Stream<Path> tree = Files.walk(checkout)) {
            for (Path path : tree.toList()) {
                Files.setLastModifiedTime(path, past);
            }
        }
    }

    private static void packageProbe(Path jar) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, Probe.class.getName());
        String entry = Probe.class.getName().replace('.', '/') + ".class";
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
                InputStream probe = Probe.class.getResourceAsStream("/" + entry)) {
            out.putNextEntry(new JarEntry(entry));
            probe.transferTo(out);
        }
    }
}
