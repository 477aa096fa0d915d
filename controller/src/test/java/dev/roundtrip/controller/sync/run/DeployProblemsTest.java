package dev.roundtrip.controller.sync.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.plan.deletion.ApprovalItem;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeployProblemsTest {
    private final DeployProblems problems = new DeployProblems();

    /** Each problem is about the Service of its own name. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''              | true  | false | ''
            refused         | false | true  | ApplyFailed: refused. Nothing was written
            unserved        | false | false | ApplyFailed: unserved. Nothing was written
            foreign         | false | false | OwnedByOther: foreign
            unapproved      | false | false | ''
            unpruned        | true  | false | ApplyFailed: unpruned
            unreplaced      | true  | false | ''
            foreign refused | false | true  | ApplyFailed: refused. Nothing was written
            cloud unserved  | false | false | AwaitingTakeover: Not creating Service apps/cloud: cloud. Also: unserved
            cloud refused   | false | true  | ApplyFailed: refused. Nothing was written
            """)
    void whatEachProblemHoldsUpAndWhichIsReported(String kinds, boolean allowsPruning, boolean stops, String outcome) {
        Stream.of(kinds.split(" ", -1)).filter(kind -> !kind.isEmpty()).forEach(this::add);

        assertThat(List.of(problems.allowsPruning(), problems.hasRefusals())).containsExactly(allowsPruning, stops);
        assertThat(problems.outcome(List.of(), List.of())
                        .map(each -> each.reason() + ": " + each.message())
                        .orElse(""))
                .isEqualTo(outcome);
    }

    @Test
    void aRefusalSaysWhatWasWrittenAndWhichDroppedObjectOfItsKindMayBeInTheWay() {
        add("refused");
        ObjectKey unrelated = ApiResource.CONFIG_MAPS.key("apps", "unrelated");

        assertThat(problems.outcome(List.of(service("first")), List.of(service("old"), unrelated))
                        .orElseThrow()
                        .message())
                .contains("Written: Service apps/first", "Service apps/old", "delete it by hand")
                .doesNotContain("unrelated", "Nothing was written");
    }

    private void add(String kind) {
        ObjectKey key = service(kind);
        ApprovalItem item = new ApprovalItem(ApprovalItem.Action.CHANGE, key, "", false, "");
        switch (kind) {
            case "refused" -> problems.refused.put(key, kind);
            case "unserved" -> problems.unserved.put(key, kind);
            case "foreign" -> problems.foreign.put(key, kind);
            case "cloud" -> problems.awaitingTakeover.put(key, kind);
            case "unpruned" -> problems.unpruned.put(key, kind);
            case "unapproved" -> problems.unapproved.put(key, item);
            case "unreplaced" -> problems.unreplaced.put(key, item);
            default -> throw new IllegalArgumentException(kind);
        }
    }

    private static ObjectKey service(String name) {
        return new ObjectKey("", "Service", "apps", name);
    }
}
