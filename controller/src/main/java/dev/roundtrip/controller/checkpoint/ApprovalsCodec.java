package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.controller.plan.deletion.ApprovalLevel;
import dev.roundtrip.controller.plan.deletion.Approvals;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON of {@link Approvals}. A checkpoint that lacks it reads as {@link Approvals#NONE}. */
final class ApprovalsCodec {
    private ApprovalsCodec() {}

    static ObjectNode write(Approvals approvals) {
        ObjectNode out = Json.object()
                .put("origin", approvals.spec().origin())
                .put("inputs", approvals.spec().inputs())
                .put("objects", approvals.baseline().objects())
                .put("byCommit", approvals.baseline().byCommit())
                .put("open", approvals.open())
                .put("request", approvals.request());
        write(out, "prunes", approvals.prunes(), ApprovalLevel::name);
        write(out, "changes", approvals.changes(), Function.identity());
        return out;
    }

    static Approvals read(JsonNode in) {
        return new Approvals(
                new Approvals.Spec(Json.text(in, "origin"), Json.text(in, "inputs")),
                new Approvals.Baseline(
                        in.path("objects").asInt(0), in.path("byCommit").asBoolean(false)),
                in.path("open").asBoolean(false),
                read(in.path("prunes"), ApprovalLevel::valueOf),
                read(in.path("changes"), Function.identity()),
                Json.text(in, "request"));
    }

    private static <T> void write(ObjectNode out, String name, Map<ObjectKey, T> values, Function<T, String> print) {
        new TreeMap<>(values)
                .forEach((key, value) -> CheckpointCodec.writeKey(
                                out.withArrayProperty(name).addObject(), key)
                        .put("value", print.apply(value)));
    }

    private static <T> Map<ObjectKey, T> read(JsonNode list, Function<String, T> parse) {
        return list.valueStream()
                .collect(Collectors.toMap(CheckpointCodec::readKey, each -> parse.apply(Json.text(each, "value"))));
    }
}
