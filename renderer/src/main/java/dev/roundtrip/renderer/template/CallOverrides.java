package dev.roundtrip.renderer.template;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/**
 * The results that a Helm run must use in place of random values and looked-up Secrets.
 *
 * @param calls by id. A salted hash is used only while its inputs are the same
 * @param lookups base64 values that replace those of a looked-up Secret. An empty value hides its key
 * @param lookupDecoys if not empty, every looked-up value is replaced: by its entry here, in base64, or else by its
 *     hash
 */
public record CallOverrides(
        Map<String, RandomCall> calls, Map<ObjectKey, Map<String, String>> lookups, Map<String, String> lookupDecoys) {
    public static final CallOverrides NONE = new CallOverrides(Map.of(), Map.of(), Map.of());

    public CallOverrides {
        calls = Map.copyOf(calls);
        lookups = Map.copyOf(lookups);
        lookupDecoys = Map.copyOf(lookupDecoys);
    }

    public CallOverrides with(Collection<RandomCall> more) {
        Map<String, RandomCall> all = new HashMap<>(calls);
        more.forEach(call -> all.put(call.id(), call));
        return new CallOverrides(all, lookups, lookupDecoys);
    }

    public CallOverrides without(Collection<RandomCall> fewer) {
        Map<String, RandomCall> rest = new HashMap<>(calls);
        fewer.forEach(call -> rest.remove(call.id()));
        return new CallOverrides(rest, lookups, lookupDecoys);
    }

    /** The format that {@code functions.tpl} reads. */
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
        lookupDecoys.forEach(json.putObject("disguises")::put);
        return json;
    }

    @Override
    public String toString() {
        return "CallOverrides";
    }
}
