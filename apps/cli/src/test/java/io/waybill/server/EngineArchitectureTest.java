package io.waybill.server;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.waybill.core.engine.Engine;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Holds the layers of the engine that docs/internals/architecture.md describes. */
class EngineArchitectureTest {

    private static final String ENGINE = Engine.class.getPackageName();

    /** From the top down. The first is the package that wires the others together. */
    private static final List<String> LAYERS =
            List.of("", ".admin..", ".feature..", ".session..", ".routing..", ".queue..", ".runtime..", ".api..");

    private static final JavaClasses CORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.waybill.core");

    @Test
    void aLayerIsUsedOnlyFromAbove() {
        var rule = layeredArchitecture().consideringAllDependencies();
        for (int i = 0; i < LAYERS.size(); i++) {
            String layer = ENGINE + LAYERS.get(i);
            String[] above = LAYERS.stream().limit(i).map(ENGINE::concat).toArray(String[]::new);
            var users = rule.layer(layer).definedBy(layer).whereLayer(layer);
            rule = i == 0 ? users.mayNotBeAccessedByAnyLayer() : users.mayOnlyBeAccessedByLayers(above);
        }
        rule.check(CORE);
    }

    @Test
    void noFeatureKnowsAnother() {
        slices().matching(ENGINE + ".feature.(*)..")
                .should()
                .notDependOnEachOther()
                .check(CORE);
    }

    @Test
    void noPartIsHandedTheWholeEngine() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Engine.class)
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Engine.class)
                .check(CORE);
    }
}
