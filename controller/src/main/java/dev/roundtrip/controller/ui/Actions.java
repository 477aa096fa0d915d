package dev.roundtrip.controller.ui;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.json.Durations;
import dev.roundtrip.controller.user.ActionResult;
import dev.roundtrip.controller.user.ApproveAction;
import dev.roundtrip.controller.user.ClusterClient;
import dev.roundtrip.controller.user.ControllerWaiter;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.controller.user.HoldAction;
import dev.roundtrip.controller.user.NamedObject;
import dev.roundtrip.controller.user.ReclaimAction;
import dev.roundtrip.controller.user.RollbackAction;
import dev.roundtrip.controller.user.SuspendAction;
import dev.roundtrip.controller.user.SyncAction;
import dev.roundtrip.git.GitException;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Carries out what the user has confirmed, as the command of the same name would. */
record Actions(DashboardSession session, GitSyncList fleet) {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    JsonNode perform(DashboardRequest call) throws IOException, GitException, InterruptedException {
        ClusterClient cluster = session.cluster(call);
        GitSync sync = session.sync(call);
        ControllerWaiter waiting = new ControllerWaiter(
                cluster, PATIENCE, fleet.isUnserved(sync) ? Duration.ZERO : ControllerWaiter.GRACE, _ -> {});
        ActionResult result = switch (call.required("action")) {
            case "sync" ->
                new SyncAction(cluster, sync, waiting)
                        .sync(new SyncAction.Options(
                                Optional.empty(), call.optional("retryHooks").isPresent(), false, Optional.empty()));
            case "accept" ->
                new SyncAction(cluster, sync, waiting)
                        .sync(new SyncAction.Options(
                                Optional.of(call.required("chartVersion")), false, false, Optional.empty()));
            case "approve" ->
                new ApproveAction(sync)
                        .approve(
                                call.required("awaiting"),
                                call.optional("withData").isPresent(),
                                waiting);
            case "suspend" -> new SuspendAction(cluster, sync, waiting).suspend();
            case "resume" -> new SuspendAction(cluster, sync, waiting).resume();
            case "hold" -> new HoldAction(cluster, sync, waiting).hold(object(call), length(call));
            case "release" -> new HoldAction(cluster, sync, waiting).release(object(call));
            case "reclaim" ->
                new ReclaimAction(cluster, sync, waiting)
                        .reclaim(
                                object(call),
                                call.parsed("path", FieldPath::parse).orElse(FieldPath.ROOT));
            case "rollback" ->
                new RollbackAction(cluster, sync, waiting).to(call.required("revision"), call.text("chartVersion"));
            default -> throw new Failure("there is no such action");
        };
        return Json.object()
                .put("message", session.pastable(result.message()))
                .put("warning", session.pastable(result.warning().orElse("")));
    }

    private Optional<NamedObject> object(DashboardRequest call) {
        return call.object().map(key -> named(call, key));
    }

    private NamedObject named(DashboardRequest call, ObjectKey key) {
        return session.find(call, key).orElseThrow(() -> new Failure("this cluster has no kind " + key.kind()));
    }

    private static Duration length(DashboardRequest call) {
        return call.parsed("duration", Durations::parse)
                .filter(length -> length.toSeconds() >= 1)
                .orElseThrow(() -> new Failure("give a duration of a second or more, like 2h"));
    }
}
