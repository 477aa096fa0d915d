package dev.roundtrip.renderer.generated;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.model.GeneratedValues;
import dev.roundtrip.renderer.model.LiveLookup;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Keeps checksum annotations of Secrets with generated values stable, so that Pods restart only on a real change.
 *
 * <p>Under Helm, such a checksum is a hash of a second set of random values that was never stored. The checksum of an
 * adopted release therefore cannot be computed again. It is kept until the computed one changes.
 */
record Checksums(OutputDraft draft, LiveLookup live, Optional<GeneratedValues> previous) {
    private static final Pattern HASH = Pattern.compile("[0-9a-f]{8,128}");

    /** A random value that only looks like a hash does not count. */
    static boolean isChecksum(OutputDraft draft, HelmOutput.Place place) {
        return place.path().length() > 1
                && Set.of("annotations", "labels")
                        .contains(place.path().parent().lastField())
                && HASH.matcher(draft.get(place)).matches()
                && draft.run.log().calls().stream()
                        .noneMatch(call -> call.value().equals(draft.get(place)));
    }

    /**
     * Puts the deployed checksums into the draft, and returns them as {@link GeneratedValues#checksums}.
     *
     * @param affected the fields that changed when the live values were kept
     * @param unstable the fields that differ in each render
     */
    Map<String, String> keep(Set<HelmOutput.Place> affected, Set<HelmOutput.Place> unstable) {
        Set<HelmOutput.Place> places = new HashSet<>(affected);
        places.addAll(unstable);
        places.removeIf(place -> !isChecksum(draft, place));
        Map<String, String> kept = new HashMap<>();
        for (HelmOutput.Place place : places) {
            String computed = draft.get(place);
            String deployed;
            if (previous.isPresent() && !unstable.contains(place)) {
                deployed = previous.get().checksums().getOrDefault(computed, "");
            } else {
                Manifest owner = draft.run.manifest(place.object());
                deployed = readsNothingNew(owner) ? draft.valueIn(live.find(owner.key()), place) : "";
            }
            if (HASH.matcher(deployed).matches() && !deployed.equals(computed)) {
                draft.set(place, deployed);
                kept.put(computed, deployed);
            }
        }
        return kept;
    }

    /** Whether the Secrets and ConfigMaps that an object uses are unchanged. If it names no Secret, all Secrets count. */
    private boolean readsNothingNew(Manifest owner) {
        boolean namesSecret = draft.run.secrets().stream().anyMatch(secret -> names(owner, secret));
        for (int object = 0; object < draft.run.objects().size(); object++) {
            Manifest other = draft.run.manifest(object);
            boolean counts = other.key().isSecret()
                    ? names(owner, object)
                            || (!namesSecret && other.hookEvents().isEmpty())
                    : other.key().is("", "ConfigMap") && names(owner, object);
            if (counts && !dataOf(draft.tree(object), other).equals(dataOf(live.find(other.key()), other))) {
                return false;
            }
        }
        return true;
    }

    /** Whether {@code owner} refers to the object. A chart often reuses one name, so only fields for that kind count. */
    private boolean names(Manifest owner, int object) {
        Manifest other = draft.run.manifest(object);
        JsonNode spec = owner.tree().path("spec");
        List<String> references = other.key().isSecret()
                ? List.of("secret", "secretRef", "secretKeyRef")
                : List.of("configMap", "configMapRef", "configMapKeyRef");
        return references.stream()
                .flatMap(field -> spec.findValues(field).stream())
                .anyMatch(reference -> List.of(Json.text(reference, "name"), Json.text(reference, "secretName"))
                        .contains(other.key().name()));
    }

    private static Map<String, String> dataOf(JsonNode object, Manifest rendered) {
        return rendered.key().isSecret() ? SecretBytes.of(object) : Json.strings(object.path("data"));
    }
}
