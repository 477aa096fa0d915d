package dev.roundtrip.controller.plan.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.controller.plan.ownership.Timeline;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class FieldManagersTest {
    private static final Path PAGE = Path.of("../docs/other-tools.md");
    private static final String START = "<!-- generated: managers -->\n";
    private static final String END = "<!-- /generated -->";

    @Test
    void everyNameLeadsToItsOwnRowWhichHasASource() {
        assertThat(KnownManagers.TABLE.managers()).allSatisfy(tool -> {
            assertThat(tool.source()).matches("[\\w-]+/[\\w-]+ \\S+.*|Unconfirmed: .+|This repository");
            assertThat(tool.declares()).isIn("", "always", "applying");
            assertThat(tool.names())
                    .isNotEmpty()
                    .allSatisfy(name -> assertThat(KnownManagers.find(name.replace('*', 'x')))
                            .contains(tool));
        });
    }

    @Test
    void theManualListsTheTable() throws IOException {
        String page = Files.readString(PAGE);
        String renewed =
                page.substring(0, page.indexOf(START) + START.length()) + tables() + page.substring(page.indexOf(END));
        if (Boolean.getBoolean("roundtrip.renew")) {
            Files.writeString(PAGE, renewed);
        }
        assertThat(Files.readString(PAGE))
                .as("renew it with -Droundtrip.renew=true")
                .isEqualTo(renewed);
    }

    @Test
    void argoCdsServerIsTheOperatorOfItsOwnSecretOnly() {
        FieldManagers managers = new FieldManagers(List.of());

        assertThat(managers.on(new ObjectKey("", "Secret", "argocd", "argocd-secret"))
                        .roleOf("argocd-server"))
                .isEqualTo(FieldManagers.Role.OPERATOR);
        assertThat(managers.on(new ObjectKey("", "Secret", "argocd", "login")).roleOf("argocd-server"))
                .isEqualTo(FieldManagers.Role.MANUAL);
    }

    /** An earlier release took these for operators. */
    @ParameterizedTest
    @ValueSource(strings = {"GoogleCloudConsole", "fleetagent", "terraform-provider-helm_v2.13.0_x5"})
    void whatIsAlreadyKeptStaysUntilGitHasANewValue(String manager) {
        Timeline timeline = new Timeline("example.test/v1", "Thing");
        timeline.deploy(Json.parse("{\"spec\": {\"a\": 1}}"));
        ObjectState applied = timeline.state();
        timeline.write("op", Json.parse("{\"spec\": {\"a\": 2, \"b\": 2}}"));
        List<KeptField> stored = timeline.state().kept().stream()
                .map(kept -> kept.as(KeptField.Reason.OPERATOR, manager))
                .toList();
        var live = (ObjectNode) Json.parse(Json.print(timeline.live()).replace("\"op\"", "\"" + manager + "\""));
        PlanContext context = timeline.context();

        ObjectState state = ObjectPlanner.resolve(timeline.state().with(stored, List.of()), live, Json.ABSENT, context)
                .state();

        assertThat(state.kept()).isEqualTo(stored);
        assertThat(state.drift()).isEmpty();
        assertThat(ObjectPlanner.carryKeptFields(state, applied.declared(), context)
                        .kept())
                .isEqualTo(stored);
        Manifest next = timeline.manifest(Json.parse("{\"spec\": {\"a\": 3}}"));
        assertThat(ObjectPlanner.carryKeptFields(state, next, context).kept())
                .map(KeptField::path)
                .containsExactly(FieldPath.of("spec", "b"));
    }

    private static String tables() {
        Stream<String> tools = KnownManagers.TABLE.managers().stream()
                .map(tool -> "| %s | %s | %s | %s | %s |"
                        .formatted(
                                tool.tool(),
                                code(tool.names()),
                                switch (tool.role()) {
                                    case PERSON -> "Person";
                                    case DEPLOYER -> "Deployer";
                                    case EITHER -> "Either";
                                },
                                tool.appliesManifests(true) ? "Yes" : "No",
                                tool.source()));
        Stream<String> marks = KnownManagers.TABLE.bookkeeping().stream()
                .map(row -> "| %s | %s |"
                        .formatted(
                                code(row.keys()) + (row.of().isEmpty() ? "" : ", if " + row.of() + " wrote them"),
                                row.source()));
        return "| Tool | Names | Role | Deploys manifests | Source of the names |\n|---|---|---|---|---|\n"
                + tools.collect(Collectors.joining("\n"))
                + "\n\n| Bookkeeping labels and annotations | Source |\n|---|---|\n"
                + marks.collect(Collectors.joining("\n", "", "\n"));
    }

    private static String code(List<String> names) {
        return names.stream().collect(Collectors.joining("`, `", "`", "`"));
    }
}
