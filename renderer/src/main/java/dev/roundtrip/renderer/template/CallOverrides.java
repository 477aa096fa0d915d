package dev.roundtrip.renderer.template;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a run is given in place of what chance and the cluster would give it.
 *
 * @param calls by id. A salted hash is used only while its inputs are the same
 * @param lookups values, in base64, that replace a looked-up Secret's. An empty one hides its key
 * @param disguises unless it is empty, every looked-up value is replaced: by its entry, in base64, or else by a hash of it
 */
public record CallOverrides(
        Map<String, RandomCall> calls, Map<ObjectKey, Map<String, String>> lookups, Map<String, String> disguises) {
    public static final CallOverrides NONE = new CallOverrides(Map.of(), Map.of(), Map.of());

    public CallOverrides {
        calls = Map.copyOf(calls);
        lookups = Map.copyOf(lookups);
        disguises = Map.copyOf(disguises);
    }

    public CallOverrides with(Collection<RandomCall> more) {
        Map<String, RandomCall> all = new HashMap<>(calls);
        more.forEach(call -> all.put(call.id(), call));
        return new CallOverrides(all, lookups, disguises);
    }

    public CallOverrides without(Collection<RandomCall> fewer) {
        Map<String, RandomCall> rest = new HashMap<>(calls);
        fewer.forEach(call -> rest.remove(call.id()));
        return new CallOverrides(rest, lookups, disguises);
    }

    /** As {@code functions.tpl} reads it. */
    ObjectNode json() {
        ObjectNode json = Json.object();
        ObjectNode chosen = json.putObject("calls");
        calls.forEach((id, call) -> {
            ObjectNode entry = chosen.putObject(id).put("value", ByteStrings.encode(call.value()));
            entry.put(
                    "inputs",
                    String.join(
                            " ", call.inputs().stream().map(ByteStrings::encode).toList()));
        });
        ObjectNode replaced = json.putObject("lookups");
        lookups.forEach(
                (secret, data) -> data.forEach(replaced.putObject(secret.namespace() + "/" + secret.name())::put));
        disguises.forEach(json.putObject("disguises")::put);
        return json;
    }

    @Override
    public String toString() {
        return "Choices";
    }
}
