package io.waybill.server;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/**
 * Holds the boundaries that docs/internals/architecture.md describes. It lives here because the command line sees every
 * module.
 */
class ArchitectureTest {

    private static final Map<String, List<String>> MAY_USE = Map.ofEntries(
            Map.entry("core", List.of()),
            Map.entry("security", List.of("core")),
            Map.entry("store", List.of("core")),
            Map.entry("trace", List.of("core", "store")),
            Map.entry("otlp", List.of("core", "trace")),
            Map.entry("transport", List.of("core", "security")),
            Map.entry("openwire", List.of("core", "security", "transport", "body")),
            Map.entry("body", List.of("core")),
            Map.entry("amqpmessage", List.of("core", "body")),
            Map.entry("stomp", List.of("core", "security", "transport", "body")),
            Map.entry("amqp", List.of("core", "security", "transport", "amqpmessage")),
            Map.entry("mqtt", List.of("core", "security", "transport", "body")),
            Map.entry("monitoring", List.of("core")),
            Map.entry(
                    "http",
                    List.of(
                            "core",
                            "security",
                            "transport",
                            "body",
                            "mqtt",
                            "monitoring",
                            "trace",
                            "bridge",
                            "search",
                            "cluster")),
            Map.entry("cluster", List.of("core", "store")),
            Map.entry("raft", List.of("core", "store", "config", "cluster")),
            Map.entry("config", List.of("core", "security", "selector")),
            Map.entry("bridge", List.of("core", "security", "config", "transport", "openwire", "body")),
            Map.entry("search", List.of("core", "security", "trace", "bridge")),
            Map.entry("selector", List.of("core")),
            Map.entry("mediation", List.of()),
            Map.entry("flows", List.of("core", "security", "store", "http", "config", "mediation", "body")),
            Map.entry(
                    "server",
                    List.of(
                            "core",
                            "body",
                            "security",
                            "transport",
                            "store",
                            "trace",
                            "openwire",
                            "stomp",
                            "amqp",
                            "mqtt",
                            "monitoring",
                            "http",
                            "config",
                            "bridge",
                            "search",
                            "cluster",
                            "selector")));

    private static final String CORE = "io.waybill.core..";

    private static final Pattern THREAD_CLOCK_CHANCE_OR_IO_TYPE = Pattern.compile("""
            java\\.util\\.concurrent\\.(?!TimeUnit$).*
            | java\\.lang\\.(Thread.*|Runtime|Process.*)
            | java\\.util\\.(Timer.*|Date|Calendar|Random|SplittableRandom|random\\..*)
            | java\\.time\\.(Clock|InstantSource) | java\\.security\\.SecureRandom
            | java\\.io\\.(?!Serializable$|ByteArray|DataInput|DataOutput|\\w+Exception$).*  # those only work on bytes in memory
            | java\\.nio\\.(file|channels)\\..* | java\\.net\\..*
            """, Pattern.COMMENTS);

    private static final Pattern THREAD_CLOCK_OR_CHANCE_CALL = Pattern.compile("""
            java\\.lang\\.System\\.(?!arraycopy$).* | java\\.time\\.\\w+\\.now
            | java\\.lang\\.(Strict)?Math\\.random | java\\.util\\.(UUID\\.randomUUID|Collections\\.shuffle)
            | .*\\.(wait|notify|notifyAll|parallel|parallelStream|parallelSort)
            """, Pattern.COMMENTS);

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/io/waybill/support/"))
            .importPackages("io.waybill");

    @Test
    void eachModuleUsesOnlyTheModulesBelowIt() {
        List<String> modules =
                PRODUCT.stream().map(ArchitectureTest::moduleOf).distinct().toList();
        assertThat(modules).isNotEmpty().isSubsetOf(MAY_USE.keySet());
        for (String module : modules) {
            List<String> allowed = MAY_USE.get(module);
            noClasses()
                    .that()
                    .resideInAPackage(module.equals("mediation") ? "io.waybill" : "io.waybill." + module + "..")
                    .should()
                    .dependOnClassesThat(DescribedPredicate.describe(
                            "are in a module other than " + allowed,
                            used -> used.getPackageName().startsWith("io.waybill.")
                                    && !moduleOf(used).equals(module)
                                    && !allowed.contains(moduleOf(used))))
                    .check(PRODUCT);
        }
    }

    @Test
    void neitherModulesNorPackagesFormACycle() {
        slices().matching("io.waybill.(*)..").should().beFreeOfCycles().check(PRODUCT);
        slices().matching("io.waybill.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(PRODUCT.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void coreUsesNoLibraryButHppcAndJSpecify() {
        classes()
                .that()
                .resideInAPackage(CORE)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(CORE, "java..", "org.jspecify..", "com.carrotsearch.hppc..")
                .check(PRODUCT);
    }

    @Test
    void coreHasNoThreadsLocksClocksRandomnessOrIo() {
        noClasses()
                .that()
                .resideInAPackage(CORE)
                .should()
                .dependOnClassesThat(DescribedPredicate.describe(
                        "stand for threads, clocks, randomness or I/O",
                        type -> THREAD_CLOCK_CHANCE_OR_IO_TYPE
                                .matcher(type.getName())
                                .matches()))
                .orShould()
                .accessTargetWhere(DescribedPredicate.describe(
                        "the target waits, or reads a clock, a random number or the process's state",
                        access -> THREAD_CLOCK_OR_CHANCE_CALL
                                .matcher(targetOf(access))
                                .matches()))
                .check(PRODUCT);
        noMethods()
                .that()
                .areDeclaredInClassesThat()
                .resideInAPackage(CORE)
                .should()
                .haveModifier(JavaModifier.SYNCHRONIZED)
                .check(PRODUCT);
    }

    @Test
    void theBrokerItselfDoesNotUseActiveMqsClient() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "io.waybill.server.cli.demo..", "io.waybill.server.cli.migrate..", "io.waybill.security.jaas..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.activemq..", "jakarta.jms..")
                .check(PRODUCT);
    }

    @Test
    void everyPackageIsCheckedForNulls() {
        assertThat(PRODUCT.stream()
                        .filter(type -> !type.isAnnotatedWith(NullMarked.class))
                        .map(JavaClass::getPackage)
                        .distinct())
                .filteredOn(each -> !each.isAnnotatedWith(NullMarked.class))
                .isEmpty();
    }

    private static String moduleOf(JavaClass type) {
        // Of the public package, the server sees only the interface of mediations.
        return type.getPackageName().equals("io.waybill")
                ? "mediation"
                : type.getPackageName().replaceFirst("^io\\.waybill\\.(\\w+).*", "$1");
    }

    private static String targetOf(JavaAccess<?> access) {
        return access.getTargetOwner().getName() + "." + access.getName();
    }
}
