package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.controller.api.Rollback;
import dev.roundtrip.controller.api.SyncToken;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.sync.Inspection;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.databind.node.ObjectNode;

/** The actions that take one write and do not wait for the controller. Each throws {@link Failure} if it makes no sense. */
public record Switches(Cluster cluster, GitSync sync) {
    /**
     * Asks for a fetch and a deploy. {@link SyncRequest} tells what became of it.
     *
     * @param chartVersion the previewed version to accept, if any
     */
    public SyncToken requestSync(Optional<String> chartVersion, boolean retryHooks) {
        if (sync.spec().suspend()) {
            throw new Failure(subject() + " is suspended. Run roundtrip resume " + sync.name() + " first");
        }
        chartVersion.ifPresent(this::requireAcceptable);
        SyncToken token = new SyncToken(UUID.randomUUID().toString(), chartVersion.orElse(""), retryHooks);
        cluster.annotate(sync, Markers.SYNC_REQUESTED, token.print());
        return token;
    }

    public String suspend() {
        cluster.patch(sync, Json.object().set("spec", Json.object().put("suspend", true)));
        return subject() + " is suspended";
    }

    public String resume() {
        Rollbacks.resume(cluster.api(), sync);
        return subject() + " is resumed"
                + sync.spec()
                        .rollback()
                        .map(pin -> ", and no longer pinned to " + pin)
                        .orElse("");
    }

    /** @param length empty to end the hold */
    public String hold(NamedObject target, Optional<Duration> length) {
        ObjectNode live = cluster.api().find(target.path()).orElseThrow(target::missing);
        String owner = Json.text(live, "metadata", "annotations", Markers.SYNC);
        if (!owner.equals(sync.id())) {
            throw target.notManagedBy(sync, owner);
        }
        String until = length.map(time ->
                        Instant.now().plus(time).truncatedTo(ChronoUnit.SECONDS).toString())
                .orElse(null);
        ObjectNode patch = Json.object();
        patch.putObject("metadata")
                .put("uid", Json.text(live, "metadata", "uid"))
                .putObject("annotations")
                .put(Markers.HOLD_UNTIL, until);
        try {
            cluster.api().mergePatch(target.path() + "?fieldManager=" + Markers.HOLD_MANAGER, patch);
        } catch (ApiException e) {
            // An admission check may quote the object.
            throw new Failure(
                    new Inspection(cluster.api(), sync).redactor().text(Failure.describe(e), Manifest.of(live)));
        }
        return target.key() + (until == null ? " is released" : " is held until " + until);
    }

    private void requireAcceptable(String chartVersion) {
        if (!sync.spec().helm().previews()) {
            throw new Failure(subject() + " previews no chart, so there is none to accept."
                    + " Set spec.helm.chart.upgrade to Preview, or change spec.helm.chart.version");
        }
        if (!chartVersion.matches(Rollback.VERSION)) {
            throw new Failure("--chart-version takes one version, like 2.1.0. See roundtrip status " + sync.name());
        }
    }

    private String subject() {
        return "GitSync " + sync.id();
    }
}
