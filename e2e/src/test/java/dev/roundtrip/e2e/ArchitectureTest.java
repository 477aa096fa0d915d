package dev.roundtrip.e2e;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.roundtrip.controller.render.RenderPool;
import dev.roundtrip.controller.render.SourceRenderer;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Who may import what. */
class ArchitectureTest {
    private static final String GIT = "dev.roundtrip.git..";
    private static final String RENDERER = "dev.roundtrip.renderer..";
    private static final String MANIFEST = "dev.roundtrip.renderer.manifest..";
    private static final String WRITEBACK = "dev.roundtrip.writeback..";
    private static final String PLAN = "dev.roundtrip.controller.plan..";
    private static final String TIMED_WAIT =
            ".*\\.wait\\(long.*|java\\.lang\\.(Thread|Process)\\.(sleep|join|waitFor)\\(.+\\)"
                    + "|java\\.util\\.concurrent\\..*\\.(sleep|timed.*|awaitNanos|awaitUntil|parkNanos|parkUntil)\\(.*"
                    + "|java\\.util\\.concurrent\\..*\\.(get|poll.*|offer.*|await.*|try.*|invoke.*)\\(.*TimeUnit\\)";
    private static final String SYNC = "dev.roundtrip.controller.sync..";

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages(
                    "dev.roundtrip.git",
                    "dev.roundtrip.renderer",
                    "dev.roundtrip.writeback",
                    "dev.roundtrip.controller");

    @Test
    void onlyGitImportsJGit() {
        noClasses()
                .that()
                .resideOutsideOfPackage(GIT)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.eclipse.jgit..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheControllerImportsAKubernetesClient() {
        noClasses()
                .that()
                .resideInAnyPackage(GIT, RENDERER, WRITEBACK)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.fabric8..", "io.kubernetes..", "dev.roundtrip.controller..")
                .check(PRODUCT);
    }

    @Test
    void gitKnowsNothingOfManifests() {
        noClasses()
                .that()
                .resideInAPackage(GIT)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(RENDERER, WRITEBACK)
                .check(PRODUCT);
    }

    @Test
    void writebackKnowsOnlyTheRenderersManifests() {
        noClasses()
                .that()
                .resideInAPackage(WRITEBACK)
                .should()
                .dependOnClassesThat(resideInAPackage(RENDERER).and(resideOutsideOfPackage(MANIFEST)))
                .check(PRODUCT);
    }

    @Test
    void planningReachesNeitherTheClusterNorGit() {
        noClasses()
                .that()
                .resideInAPackage(PLAN)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.fabric8..",
                        "io.vertx..",
                        GIT,
                        "..controller.cluster..",
                        SYNC,
                        "..controller.http..",
                        "..controller.cli..")
                .check(PRODUCT);
    }

    @Test
    void planningDoesNoInputOrOutput() {
        noClasses()
                .that()
                .resideInAPackage(PLAN)
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("java.nio.file..", "java.nio.channels..", "java.net..", "org.slf4j..")
                                .or(nameMatching("java\\.io\\.(File.*|RandomAccessFile|PrintStream|Console)"))
                                .or(nameMatching("java\\.lang\\.(Process.*|Runtime|Thread)")))
                .check(PRODUCT);
    }

    @Test
    void planningAsksNeitherClockNorChance() {
        noClasses()
                .that()
                .resideInAPackage(PLAN)
                .should()
                .dependOnClassesThat(nameMatching("java\\.time\\.(Clock|InstantSource)|java\\..*Random.*"))
                .orShould()
                .accessTargetWhere(
                        target(nameMatching("now|currentTimeMillis|nanoTime|random|randomUUID|getenv|getProperty"))
                                .and(targetOwner(resideInAPackage("java.."))))
                .check(PRODUCT);
    }

    /**
     * See {@code Scheduler} for why. A timed wait is allowed only in a file that starts a platform thread for it, and in
     * the commands, which wait on the main thread.
     */
    @Test
    void noVirtualThreadMakesATimedWait() {
        Set<String> withPlatformThreads = PRODUCT.stream()
                .filter(type -> type.getMethodCallsFromSelf().stream()
                        .anyMatch(call -> call.getName().equals("ofPlatform")))
                .map(ArchitectureTest::fileOf)
                .collect(Collectors.toSet());

        noClasses()
                .that(describe(
                        "start no platform thread", (JavaClass type) -> !withPlatformThreads.contains(fileOf(type))))
                .and()
                .resideOutsideOfPackages("..controller.cli..", "..controller.user..")
                .should()
                .callMethodWhere(describe(
                        "is a timed wait",
                        call -> call.getTarget().getFullName().matches(TIMED_WAIT)))
                .check(PRODUCT);
    }

    @Test
    void aLoopTakesTheTimeFromItsScheduler() {
        noClasses()
                .that()
                .resideInAnyPackage(SYNC, "..controller.fleet..")
                .should()
                .callMethodWhere(
                        describe(
                                "reads the system's clock",
                                call -> call.getTarget()
                                        .getFullName()
                                        .matches(
                                                "java\\..*\\.(now|nanoTime|currentTimeMillis)\\(\\)|.*\\.Scheduler\\.system\\(\\)")))
                .check(PRODUCT);
    }

    @Test
    void aPersonsToolsNeverImportTheLoop() {
        noClasses()
                .that()
                .resideOutsideOfPackages(SYNC, "..controller.server..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage(SYNC)
                .check(PRODUCT);
    }

    /** Other packages can then change a loop's state only through its transitions. */
    @Test
    void theLoopsStateHasNoOpenFields() {
        fields().that()
                .areDeclaredInClassesThat()
                .resideInAPackage("..controller.sync.state")
                .and()
                .areNotFinal()
                .should()
                .notBePublic()
                .check(PRODUCT);
    }

    @Test
    void everyRenderInTheControllerTakesASlot() {
        assertThat(PRODUCT.get(SourceRenderer.class).getMethodCallsToSelf())
                .filteredOn(call -> call.getName().equals("render")
                        && call.getOriginOwner().getName().contains(".controller.sync."))
                .hasSizeGreaterThan(1)
                .allSatisfy(call -> assertThat(call.getOrigin().getMethodCallsFromSelf())
                        .as("what %s calls", call.getOrigin().getFullName())
                        .anyMatch(other -> other.getTargetOwner().isEquivalentTo(RenderPool.class)
                                && other.getName().equals("take")));
    }

    private static String fileOf(JavaClass type) {
        return type.getName().split("\\$", -1)[0];
    }
}
