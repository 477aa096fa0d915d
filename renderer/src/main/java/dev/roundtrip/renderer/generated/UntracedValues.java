package dev.roundtrip.renderer.generated;

import dev.roundtrip.renderer.compare.TextDiff;
import dev.roundtrip.renderer.model.LiveLookup;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.template.CallOverrides;
import dev.roundtrip.renderer.template.RandomCall;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps generated values that cannot be traced to a call's result, such as the hash of a random text. They show up as
 * the parts of a Secret that change when those calls return other results. The live parts are patched into the output,
 * and every other field that depends on the same calls keeps its deployed value.
 */
final class UntracedValues {
    /** Finding what depends on a call takes one Helm run. With more calls than this, they are tried in groups. */
    private static final int MOST_RUNS = 12;

    private static final Pattern KEY_BODY = Pattern.compile("PRIVATE KEY-----([^-]++)-----END");

    private final HelmRunner runner;
    private final CallOverrides overrides;
    private final List<RandomCall> calls;
    private final OutputDraft draft;
    private final LiveLookup live;
    private final Set<String> known;

    private final Map<HelmOutput.Place, SecretEntry> generated = new HashMap<>();
    private final Map<String, String> replacements = new HashMap<>();
    private final Map<String, String> passwords = new HashMap<>();
    private final Set<String> parts = new HashSet<>();
    private Map<HelmOutput.Place, String> differences = Map.of();

    UntracedValues(
            HelmRunner runner,
            CallOverrides overrides,
            List<RandomCall> calls,
            OutputDraft draft,
            LiveLookup live,
            Set<String> known) {
        this.runner = runner;
        this.overrides = overrides;
        this.calls = calls;
        this.draft = draft;
        this.live = live;
        this.known = known;
    }

    void keep(List<SecretEntry> keys) throws IOException, RenderException {
        differences = varying(calls);
        for (HelmOutput.Place place : differences.keySet()) {
            keys.stream()
                    .filter(key -> key.object() == place.object() && key.name().equals(draft.secretKey(place)))
                    .forEach(key -> generated.put(place, key));
        }
        Set<HelmOutput.Place> kept = new HashSet<>();
        // Handle a password before the longer texts that contain it.
        List<Map.Entry<HelmOutput.Place, SecretEntry>> shortestFirst = generated.entrySet().stream()
                .sorted(Comparator.comparingInt(
                        entry -> entry.getValue().rendered().length()))
                .toList();
        for (Map.Entry<HelmOutput.Place, SecretEntry> entry : shortestFirst) {
            SecretEntry key = entry.getValue();
            if (key.stays() && !isCertificate(key, keys)) {
                keepDeployed(entry.getKey(), key.live(), key);
                kept.add(entry.getKey());
            } else {
                parts.addAll(randomParts(entry.getKey()));
            }
        }
        if (!kept.isEmpty()) {
            keepDependents(kept);
        }
    }

    Set<SecretEntry> generated() {
        return Set.copyOf(generated.values());
    }

    /** The generated parts, as they are in the result. */
    Set<String> parts() {
        return parts;
    }

    /** The fields that differ in each render. */
    Set<HelmOutput.Place> unstable() {
        return differences.keySet();
    }

    private void keepDependents(Set<HelmOutput.Place> kept) throws IOException, RenderException {
        Map<String, String> copies = new HashMap<>(replacements);
        List<HelmOutput.Place> open = new ArrayList<>();
        for (HelmOutput.Place place : differences.keySet()) {
            if (!kept.contains(place) && !Checksums.isChecksum(draft, place)) {
                String replaced = Base64Layers.replace(draft.get(place), copies);
                boolean explained = randomParts(place).stream().noneMatch(replaced::contains);
                if (!replaced.equals(draft.get(place))) {
                    draft.set(place, replaced);
                }
                if (!explained) {
                    open.add(place);
                }
            }
        }
        Map<HelmOutput.Place, SecretEntry> dependents = open.isEmpty() ? Map.of() : dependents(kept);
        for (HelmOutput.Place place : open) {
            SecretEntry source = dependents.get(place);
            if (source != null) {
                keepDeployed(
                        place,
                        draft.valueIn(
                                live.find(draft.run.manifest(place.object()).key()), place),
                        source);
            }
        }
    }

    /** Maps each field that depends on the same calls as a kept key to that key. */
    private Map<HelmOutput.Place, SecretEntry> dependents(Set<HelmOutput.Place> kept)
            throws IOException, RenderException {
        // A field that differs although no call was varied comes from a call that could not be instrumented.
        Set<HelmOutput.Place> alwaysDiffers =
                calls.isEmpty() ? differences.keySet() : varying(List.of()).keySet();
        Map<HelmOutput.Place, SecretEntry> dependents = new HashMap<>();
        link(alwaysDiffers, kept, dependents);
        int size = Math.max(1, Math.ceilDiv(calls.size(), MOST_RUNS));
        for (int from = 0; from < calls.size(); from += size) {
            Set<HelmOutput.Place> changed =
                    new HashSet<>(varying(calls.subList(from, Math.min(calls.size(), from + size)))
                            .keySet());
            changed.removeAll(alwaysDiffers);
            link(changed, kept, dependents);
        }
        return dependents;
    }

    private void link(
            Set<HelmOutput.Place> changed, Set<HelmOutput.Place> kept, Map<HelmOutput.Place, SecretEntry> dependents) {
        changed.stream()
                .filter(kept::contains)
                .map(generated::get)
                .findFirst()
                .ifPresent(source -> changed.forEach(place -> dependents.put(place, source)));
    }

    /** Replaces the random parts at a place by what {@code deployed} has there. */
    private void keepDeployed(HelmOutput.Place place, String deployed, SecretEntry source) throws RenderException {
        String text = Base64Layers.replace(draft.get(place), passwords);
        Set<String> random = randomParts(place).stream().filter(text::contains).collect(Collectors.toSet());
        Map<String, String> found =
                deployed.isEmpty() ? Map.of() : Alignment.counterparts(text, random, deployed, known);
        boolean complete = found.keySet().containsAll(random);
        if ((!complete || found.containsValue(deployed))
                && !deployed.isEmpty()
                && FixedText.of(text, random).isPassword()) {
            found = Map.of(text, deployed);
            passwords.putAll(found);
        } else if (!complete) {
            throw source.cannotKeep(
                    draft.run.objects().get(place.object()).origin(),
                    "%s of %s is computed from the random value behind %s. That key keeps its live value, but the cluster has no matching value for this field"
                            .formatted(
                                    place.path(),
                                    draft.run.manifest(place.object()).key(),
                                    source));
        }
        for (Map.Entry<String, String> part : found.entrySet()) {
            text = text.replace(part.getKey(), part.getValue());
        }
        draft.set(place, text);
        replacements.putAll(found);
        parts.addAll(found.values());
    }

    /** The random parts of a field. The whole text counts if nearly all of it is random, or the parts are ambiguous. */
    private List<String> randomParts(HelmOutput.Place place) {
        String text = draft.valueIn(draft.run.manifest(place.object()).tree(), place);
        String other = draft.read(place, differences.getOrDefault(place, ""));
        // The other run's parts have no punctuation, so their edges are clearer.
        List<String> differing = new ArrayList<>(FixedText.of(other, TextDiff.differing(other, text))
                .partsOf(text)
                .orElseGet(() -> TextDiff.differing(text, other)));
        // Two salted hashes or private keys often share some characters by chance, which would look like fixed text.
        List<String> units = Stream.concat(
                        draft.run.log().calls(RandomCall.Kind.SALTED).stream().map(SaltedHashes::saltedPart),
                        KEY_BODY.matcher(text).results().map(body -> body.group(1)))
                .filter(unit -> text.contains(unit) && !other.contains(unit))
                .toList();
        differing.addAll(units);
        List<String> random = units.isEmpty()
                ? differing
                : FixedText.of(text, differing).partsOf(text).orElse(units);
        boolean whole = random.stream().mapToInt(String::length).sum() + 2 >= text.length()
                || random.stream()
                        .anyMatch(part ->
                                part.length() < Base64Layers.SHORTEST && text.indexOf(part) != text.lastIndexOf(part));
        return whole ? List.of(text) : random;
    }

    private Map<HelmOutput.Place, String> varying(List<RandomCall> varied) throws IOException, RenderException {
        return draft.run.differences(runner.run(Decoys.varying(overrides, varied)));
    }

    /** A certificate and its key are generated again in each render, even if no instrumented call made them. */
    private static boolean isCertificate(SecretEntry key, List<SecretEntry> keys) {
        return key.rendered().startsWith("-----BEGIN ")
                && keys.stream()
                        .anyMatch(other -> other.object() == key.object()
                                && other.rendered().startsWith("-----BEGIN CERTIFICATE"));
    }
}
