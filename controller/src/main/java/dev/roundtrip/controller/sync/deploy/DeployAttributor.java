package dev.roundtrip.controller.sync.deploy;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.api.status.DeployEntry;
import dev.roundtrip.controller.checkpoint.Attribution;
import dev.roundtrip.controller.checkpoint.DeployLog;
import dev.roundtrip.controller.checkpoint.SpecInputs;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.git.InputChanges;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.writeback.model.Actor;
import dev.roundtrip.writeback.model.DeployCredit;
import dev.roundtrip.writeback.model.DeployCredit.Kind;
import java.lang.ref.WeakReference;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Works out who brought each deploy of one GitSync about. For one worker at a time. */
public final class DeployAttributor {
    /**
     * What was last applied.
     *
     * @param commit empty before the first deploy
     * @param attribution of the last attempt
     */
    public record Before(
            String commit,
            String chartVersion,
            DeployLog log,
            List<DeployEntry> history,
            Optional<Attribution> attribution) {}

    /**
     * @param source {@code DeployInputs.source}
     * @param chart the name of a chart in a repository, or the empty string
     */
    record Now(
            GitSync sync,
            Revision commit,
            SpecInputs inputs,
            String source,
            String chart,
            String chartVersion,
            RenderResult rendering) {
        /** All that can change without the rendering's doing so. */
        private List<Object> setting() {
            return List.of(inputs, source, chartVersion);
        }
    }

    private final ApiServer api;
    private final FieldManagers managers;

    /** Weak, so that it does not keep a render for which there is no room. */
    private WeakReference<@Nullable RenderResult> lastRendering = new WeakReference<>(null);

    private List<Object> lastSetting = List.of();

    DeployAttributor(ApiServer api, FieldManagers managers) {
        this.api = api;
        this.managers = managers;
    }

    /** @param commitsSince who changed the render's files since a commit, or ever if that is empty */
    Attribution of(Before before, Now now, Function<Optional<String>, InputChanges> commitsSince) {
        boolean started = !lastSetting.isEmpty();
        boolean same =
                now.rendering().equals(lastRendering.get()) && now.setting().equals(lastSetting);
        Optional<Attribution> found = same ? before.attribution() : find(before, now, commitsSince);
        lastRendering = new WeakReference<>(now.rendering());
        lastSetting = now.setting();
        // The first render after a start is as a rule that of the last deploy, which may have something left to do.
        return found.or(() -> before.attribution().filter(_ -> !started))
                .orElseGet(() ->
                        new Attribution(Actor.ROUNDTRIP, "rendered again, with no change of its inputs", Kind.RENDER));
    }

    private Optional<Attribution> find(Before before, Now now, Function<Optional<String>, InputChanges> commitsSince) {
        boolean first = before.commit().isEmpty();
        SpecChanges specChanges = new SpecChanges(
                api,
                managers,
                before.history().isEmpty()
                        ? Instant.EPOCH
                        : Instant.parse(before.history().getFirst().time()));
        ObjectNode spec = SpecChanges.specOf(now.source(), now.inputs());
        SpecInputs oldInputs = before.log().find(before.log().applied()).orElse(null);
        // With a lost checkpoint, or one of an earlier release, the spec is taken to be as it was.
        ObjectNode oldSpec = first
                ? Json.object()
                : oldInputs == null
                        ? spec.deepCopy()
                        : SpecChanges.specOf(before.log().source(), oldInputs);
        boolean moved = !now.commit().id().equals(before.commit());
        if (spec.has("rollback") && (moved || !spec.path("rollback").equals(oldSpec.path("rollback")))) {
            return Optional.of(
                    rollback(before, now, specChanges.ofSpec(now.sync(), Json.object(), spec.retain("rollback"))));
        }
        spec.remove("rollback");
        oldSpec.remove("rollback");
        boolean elsewhere = !first && !spec.at("/source/url").equals(oldSpec.at("/source/url"));
        InputChanges commits = moved && !elsewhere
                ? commitsSince.apply(Optional.of(before.commit()).filter(_ -> !first))
                : InputChanges.NONE;
        List<SpecChanges.Change> changes = first && !commits.commits().isEmpty()
                ? List.of()
                : Stream.concat(
                                specChanges.ofSpec(now.sync(), oldSpec, spec).stream(),
                                specChanges
                                        .ofNamed(oldInputs == null ? now.inputs() : oldInputs, now.inputs())
                                        .stream())
                        .toList();
        boolean newChart = !now.chart().isEmpty() && !now.chartVersion().equals(before.chartVersion());
        return compose(now.commit(), commits, changes, newChart ? chartOf(now) : "", first);
    }

    private static Attribution rollback(Before before, Now now, List<SpecChanges.Change> pinning) {
        Actor author = pinning.stream()
                .findFirst()
                .<Actor>map(change -> new Actor.FieldManager(change.manager()))
                .orElse(Actor.UNKNOWN);
        String subject = before.history().stream()
                .filter(entry -> entry.isOf(now.sync().spec().rollback().orElseThrow()))
                .map(DeployEntry::subject)
                .findFirst()
                .orElse(now.chart().isEmpty() ? now.commit().subject() : chartOf(now));
        return new Attribution(author, subject, Kind.ROLLBACK);
    }

    private static String chartOf(Now now) {
        return "chart " + now.chart() + " " + now.chartVersion();
    }

    /**
     * A commit's author comes before a manager, who comes before Roundtrip. Empty if nothing has changed.
     *
     * @param chart names a new version of the chart, or is empty
     */
    static Optional<Attribution> compose(
            Revision tip, InputChanges commits, List<SpecChanges.Change> changes, String chart, boolean first) {
        List<Actor> authors = Stream.of(
                        commits.commits().stream().map(commit -> Actor.of(commit.author())),
                        changes.stream().<Actor>map(change -> new Actor.FieldManager(change.manager())),
                        changes.stream().flatMap(change -> change.behind().stream()))
                .flatMap(Function.identity())
                .distinct()
                .toList();
        if (authors.isEmpty() && commits.differ()) {
            // The branch was reset, or the change lies further back than is searched.
            return Optional.of(new Attribution(Actor.UNKNOWN, join(chart, tip.subject()), Kind.COMMIT));
        }
        if (authors.isEmpty()) {
            return chart.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Attribution(Actor.ROUNDTRIP, chart, Kind.CHART));
        }
        List<String> parts = changes.stream()
                .map(SpecChanges.Change::what)
                .filter(what -> chart.isEmpty() || !what.equals("spec.helm.chart"))
                .distinct()
                .toList();
        String spec = first
                ? (chart.isEmpty() ? "a new GitSync" : "")
                : parts.isEmpty() ? "" : "change of " + Messages.some(parts, ", ");
        boolean committed = !commits.commits().isEmpty();
        return Optional.of(new Attribution(
                authors.getFirst(),
                join(chart, committed ? commits.commits().getFirst().subject() : "", committed && first ? "" : spec),
                new DeployCredit(
                        committed ? Kind.COMMIT : chart.isEmpty() ? Kind.SPEC : Kind.CHART,
                        authors.stream()
                                .skip(1)
                                .filter(author -> !author.equals(Actor.UNKNOWN))
                                .toList())));
    }

    private static String join(String... parts) {
        return Stream.of(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining("; "));
    }
}
