package dev.roundtrip.writeback.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.git.Author;
import dev.roundtrip.git.HistoryEntry;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.writeback.Samples;
import dev.roundtrip.writeback.format.Blob;
import dev.roundtrip.writeback.format.ChangeLine;
import dev.roundtrip.writeback.format.CommitMessage;
import dev.roundtrip.writeback.format.StatusChanges;
import dev.roundtrip.writeback.model.Actor;
import dev.roundtrip.writeback.model.Cause;
import dev.roundtrip.writeback.model.CommitAuthors;
import dev.roundtrip.writeback.model.DeployCredit;
import dev.roundtrip.writeback.model.OneLine;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class CommitMessageParserTest {
    private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");
    private static final List<String> PIECES = List.of(
            " -> ", "\"", "\\", "a", " ", ": .", "(none)", " (and 2 more)", "\n", "\u200b", "😀", "x".repeat(40));

    private static StateLog.Entry read(String message) {
        return CommitMessageParser.entry(new HistoryEntry(
                "1", Optional.empty(), CommitAuthors.gitAuthor(Samples.ADA), NOON, message, List.of()));
    }

    @Test
    void anyChangeIsReadBackAndSkipsCiWithinCircleCisReach() {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            ChangeLine change = new ChangeLine(
                    "ClusterRole system:" + "n".repeat(random.nextInt(200)),
                    OneLine.of(FieldPath.of("data", "a b\" -> " + i).toString(), 300),
                    ChangeLine.print(value(random)),
                    ChangeLine.print(value(random)));
            int more = random.nextInt(2);
            String text =
                    new CommitMessage(Cause.MANUAL, "abc", "", List.of(change), more, List.of()).text("prod/apps/shop");

            StateLog.FieldChange expected =
                    new StateLog.FieldChange(change.object(), change.path(), change.before(), change.after(), more);
            assertThat(read(text).change()).as(text).contains(expected);
            assertThat(read(text.replace("[skip ci]\n\n", "")).change()).contains(expected);
            assertThat(text.indexOf("\n\n[skip ci]\n") + "\n\n[skip ci]".length())
                    .isBetween(12, 250);
        }
    }

    private static JsonNode value(Random random) {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(50), 0, PIECES.size()).forEach(piece -> text.append(PIECES.get(piece)));
        return switch (random.nextInt(4)) {
            case 0 -> Json.ABSENT;
            case 1 -> Json.object().put("k -> ", text.toString());
            default -> Json.string(text.toString());
        };
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            operator | "2030-01-01T14:00:00Z" -> (none)                 | manual | release | Release the hold on Deployment shop/web
            manual   | "2030-01-01T14:00:00Z" -> "2030-01-01T12:00:01Z" | manual | release | Release the hold on Deployment shop/web
            manual   | (none) -> "2030-01-01T14:00:00Z"                 | manual | hold    | Hold Deployment shop/web until 2030-01-01T14:00:00Z
            revert   | "2030-01-01T11:00:00Z" -> (none)                 | revert | release | Remove the ended hold from Deployment shop/web
            manual   | (none) -> "soon"                                 | manual | ''      | Deployment shop/web: .metadata
            """)
    void aHoldAndItsReleaseAreToldInOldCommitsToo(
            String written, String values, String cause, String kind, String subject) {
        StateLog.Entry entry = read("Deployment shop/web: .metadata.annotations[\"roundtrip.dev/hold-until\"] " + values
                + "\n\nRoundtrip-Cause: " + written + "\n");

        assertThat(entry.causeWord()).isEqualTo(cause);
        assertThat(entry.kind()).isEqualTo(kind);
        assertThat(entry.subject()).startsWith(subject);
    }

    @Test
    void aCoAuthorsNameStaysTextAndADeploysSubjectIsNoField() {
        Author hostile = new Author("Eve\nRoundtrip-Cause: manual <x>", "eve@example.test>\nA: b");
        DeployCredit credit = new DeployCredit(DeployCredit.Kind.COMMIT, List.of(Actor.of(hostile), Samples.ADA));
        String text = new CommitMessage(
                        Cause.DEPLOY, "abc", "Deploy abc: .env 1 -> 2", List.of(), 0, CommitAuthors.trailers(credit))
                .text("f");

        StateLog.Entry entry = read(text);

        assertThat(text.lines().filter(line -> line.startsWith("Roundtrip-Cause") || line.startsWith("A:")))
                .hasSize(1);
        assertThat(entry.coAuthors()).containsExactly("Eve Roundtrip-Cause: manual  x", "Ada");
        assertThat(entry.kind()).isEqualTo("commit");
        assertThat(entry.change()).isEmpty();
    }

    @Test
    void aStatusCommitNamesTheFieldsThatChanged() {
        String file =
                "{health: Healthy, status: {conditions: [{type: A, reason: One}, {type: B, reason: %s}], size: %d}}";
        StatusChanges changes = new StatusChanges();

        changes.add(
                new StatusChanges.Status("Thing a", "Healthy", blob(file.formatted("New", 2))),
                "Healthy",
                blob(file.formatted("Old", 1)));

        assertThat(changes.message("").text("f"))
                .startsWith("Thing a: .status.conditions[type=\"B\"].reason \"Old\" -> \"New\" (and 1 more)\n")
                .contains("Thing a: .status.size 1 -> 2\n");
    }

    @Test
    void aCommitThatAnEarlierReleaseQueuedIsStillRead() {
        CommitMessage queued = Json.MAPPER.readValue(
                "{\"cause\":\"MANUAL\",\"source\":\"\",\"headline\":\"Go\",\"changes\":[],\"unlisted\":0}",
                CommitMessage.class);

        assertThat(queued).isEqualTo(new CommitMessage(Cause.MANUAL, "", "Go", List.of(), 0, List.of()));
    }

    private static Blob blob(String text) {
        return new Blob(text.getBytes(StandardCharsets.UTF_8));
    }
}
