package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.writeback.origin.Provenance;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON of a {@link SyncCheckpoint} and of its {@link ChartRelease}, which is large and stored apart. */
final class SyncCheckpointCodec {
    private SyncCheckpointCodec() {}

    static ObjectNode write(SyncCheckpoint head) {
        ObjectNode out = Json.object().put("revision", head.revision()).put("chartVersion", head.chartVersion());
        head.secrets().stream().sorted().forEach(out.putArray("secrets")::add);
        if (!head.folder().isEmpty()) {
            out.put("folder", head.folder());
        }
        head.generated().stream()
                .sorted()
                .forEach(key -> CheckpointCodec.writeKey(
                        out.withArrayProperty("generated").addObject(), key));
        if (!head.provenance().equals(Provenance.UNTRACED)) {
            out.set("provenance", ProvenanceCodec.write(head.provenance()));
        }
        out.set("approvals", ApprovalsCodec.write(head.approvals()));
        if (!head.deploys().equals(DeployLog.EMPTY)) {
            out.set("deploys", DeployLogCodec.write(head.deploys()));
        }
        HookLog log = head.hooks();
        ObjectNode hooks = out.putObject("hooks")
                .put("render", log.render())
                .put("serial", log.serial())
                .put("install", log.install())
                .put("finished", log.finished());
        log.runs()
                .forEach((hook, run) -> CheckpointCodec.writeKey(
                                hooks.withObjectProperty("runs").putObject(hook), run.key())
                        .put("apiVersion", run.apiVersion())
                        .put("token", run.token())
                        .put("started", run.started().toString())
                        .put("state", run.state().name())
                        .put("message", run.message())
                        .put("tidied", run.tidied()));
        log.onDelete().forEach(hook -> hooks.withArrayProperty("onDelete").add(hook.tree()));
        return out;
    }

    static SyncCheckpoint read(JsonNode in) {
        JsonNode hooks = in.path("hooks");
        Map<String, HookLog.Run> runs = new HashMap<>();
        hooks.path("runs")
                .forEachEntry((hook, run) -> runs.put(
                        hook,
                        new HookLog.Run(
                                CheckpointCodec.readKey(run),
                                Json.text(run, "apiVersion"),
                                Json.text(run, "token"),
                                Instant.parse(Json.text(run, "started")),
                                HookLog.State.valueOf(Json.text(run, "state")),
                                Json.text(run, "message"),
                                run.required("tidied").booleanValue())));
        return new SyncCheckpoint(
                Json.text(in, "revision"),
                Json.text(in, "chartVersion"),
                in.path("secrets").valueStream().map(JsonNode::asString).collect(Collectors.toSet()),
                new HookLog(
                        Json.text(hooks, "render"),
                        hooks.required("serial").intValue(),
                        hooks.required("install").booleanValue(),
                        hooks.required("finished").booleanValue(),
                        runs,
                        hooks.path("onDelete")
                                .valueStream()
                                .map(hook -> Manifest.of((ObjectNode) hook))
                                .toList()),
                Optional.empty(),
                Json.text(in, "folder"),
                in.path("generated").valueStream().map(CheckpointCodec::readKey).collect(Collectors.toSet()),
                ProvenanceCodec.read(in.path("provenance")),
                ApprovalsCodec.read(in.path("approvals")),
                DeployLogCodec.read(in.path("deploys")));
    }

    static ObjectNode write(ChartRelease release) {
        ObjectNode out = Json.object()
                .put("digest", release.digest())
                .put("revision", release.revision())
                .put("progress", release.progress().name());
        ChartCodec.write(out, release.output(), release.generated());
        release.upgrade()
                .ifPresent(upgrade -> out.putObject("upgrade")
                        .put("version", upgrade.version())
                        .put("basis", upgrade.basis())
                        .put("diff", upgrade.diff()));
        return out;
    }

    static ChartRelease readRelease(JsonNode in) {
        return new ChartRelease(
                Json.text(in, "digest"),
                in.required("revision").intValue(),
                ChartRelease.Progress.valueOf(Json.text(in, "progress")),
                ChartCodec.readOutput(in),
                in.optional("upgrade")
                        .map(upgrade -> new ChartRelease.Upgrade(
                                Json.text(upgrade, "version"),
                                Json.text(upgrade, "basis"),
                                Json.text(upgrade, "diff"))),
                ChartCodec.readGenerated(in));
    }
}
