package dev.roundtrip.controller.ui;

import dev.roundtrip.controller.api.Durations;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.user.Approving;
import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.controller.user.Holding;
import dev.roundtrip.controller.user.NamedObject;
import dev.roundtrip.controller.user.Reclaiming;
import dev.roundtrip.controller.user.Result;
import dev.roundtrip.controller.user.RollingBack;
import dev.roundtrip.controller.user.Switches;
import dev.roundtrip.controller.user.Syncing;
import dev.roundtrip.controller.user.Waiting;
import dev.roundtrip.git.GitException;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Carries out what the user has confirmed, as the command of the same name would. */
record Actions(Session session, Fleet fleet) {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    JsonNode perform(Call call) throws IOException, GitException, InterruptedException {
        Cluster cluster = session.cluster(call);
        GitSync sync = session.sync(call);
        Waiting waiting =
                new Waiting(cluster, PATIENCE, fleet.isUnserved(sync) ? Duration.ZERO : Waiting.GRACE, _ -> {});
        Result result = switch (call.required("action")) {
            case "sync" ->
                new Syncing(cluster, sync, waiting)
                        .sync(new Syncing.Options(
                                Optional.empty(), call.optional("retryHooks").isPresent(), false, Optional.empty()));
            case "accept" ->
                new Syncing(cluster, sync, waiting)
                        .sync(new Syncing.Options(
                                Optional.of(call.required("chartVersion")), false, false, Optional.empty()));
            case "approve" ->
                new Approving(sync)
                        .approve(
                                call.required("awaiting"),
                                call.optional("withData").isPresent(),
                                waiting);
            case "suspend" -> new Switches(cluster, sync, waiting).suspend();
            case "resume" -> new Switches(cluster, sync, waiting).resume();
            case "hold" -> new Holding(cluster, sync, waiting).hold(object(call), length(call));
            case "release" -> new Holding(cluster, sync, waiting).release(object(call));
            case "reclaim" ->
                new Reclaiming(cluster, sync, waiting)
                        .reclaim(
                                object(call),
                                call.parsed("path", FieldPath::parse).orElse(FieldPath.ROOT));
            case "rollback" ->
                new RollingBack(cluster, sync, waiting).to(call.required("revision"), call.text("chartVersion"));
            default -> throw new Failure("there is no such action");
        };
        return Json.object()
                .put("message", session.pastable(result.message()))
                .put("warning", session.pastable(result.warning().orElse("")));
    }

    private Optional<NamedObject> object(Call call) {
        return call.object().map(key -> named(call, key));
    }

    private NamedObject named(Call call, ObjectKey key) {
        return session.find(call, key).orElseThrow(() -> new Failure("this cluster has no kind " + key.kind()));
    }

    private static Duration length(Call call) {
        return call.parsed("duration", Durations::parse)
                .filter(length -> length.toSeconds() >= 1)
                .orElseThrow(() -> new Failure("give a duration of a second or more, like 2h"));
    }
}
