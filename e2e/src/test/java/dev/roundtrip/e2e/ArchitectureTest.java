package dev.roundtrip.e2e;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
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
    private static final String ON_PLATFORM_THREADS =
            ".*\\.(writeback\\.(BranchWriter|Publisher)|sync\\.(Sources|Controller)|git\\.SshCommand|cli\\.(Progress|GetCommand)"
                    + "|user\\.Cluster|lease\\.(Election|HeartbeatWriter)|renderer\\.Program(Memory)?)(\\$.*)?";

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
                        "..controller.sync..",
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

    /** See {@code Scheduler} for why. The classes that are let off wait on platform threads only. */
    @Test
    void noVirtualThreadMakesATimedWait() {
        DescribedPredicate<JavaMethodCall> timedWait = DescribedPredicate.describe(
                "is a timed wait", call -> call.getTarget().getFullName().matches(TIMED_WAIT));
        noClasses()
                .that()
                .haveNameNotMatching(ON_PLATFORM_THREADS)
                .should()
                .callMethodWhere(timedWait)
                .check(PRODUCT);
    }

    @Test
    void everyRenderInTheControllerTakesASlot() {
        String sync = "dev.roundtrip.controller.sync.";
        assertThat(PRODUCT.get(sync + "Renders").getMethodCallsToSelf())
                .filteredOn(call -> call.getName().equals("render")
                        && call.getOriginOwner().getName().startsWith(sync))
                .hasSizeGreaterThan(1)
                .allSatisfy(call -> assertThat(call.getOrigin().getMethodCallsFromSelf())
                        .as("what %s calls", call.getOrigin().getFullName())
                        .anyMatch(other -> other.getTarget().getFullName().startsWith(sync + "Lanes.render(")));
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.roundtrip.(**)").should().beFreeOfCycles().check(PRODUCT);
    }
}
