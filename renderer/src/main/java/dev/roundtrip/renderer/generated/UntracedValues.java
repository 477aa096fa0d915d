package dev.roundtrip.renderer.generated;

import dev.roundtrip.renderer.compare.TextDiff;
import dev.roundtrip.renderer.model.LiveLookup;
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
 * Keeps the generated values from which no call's result can be recovered, such as a hash of a random text. They show
 * as the parts of a Secret that differ when those calls give other results. The live parts are put into the output,
 * and whatever else depends on the same calls keeps its deployed value.
 */
final class UntracedValues<E extends Exception> {
    /** Each call takes a run of its own to tell what depends on it. */
    private static final int MOST_RUNS = 12;

    private static final Pattern KEY_BODY = Pattern.compile("PRIVATE KEY-----([^-]++)-----END");

    private final HelmRunner<E> runner;
    private final CallOverrides choices;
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
            HelmRunner<E> runner,
            CallOverrides choices,
            List<RandomCall> calls,
            OutputDraft draft,
            LiveLookup live,
            Set<String> known) {
        this.runner = runner;
        this.choices = choices;
        this.calls = calls;
        this.draft = draft;
        this.live = live;
        this.known = known;
    }

    void keep(List<SecretEntry> keys) throws IOException, E, GeneratedValueException {
        differences = varying(calls);
        for (HelmOutput.Place place : differences.keySet()) {
            keys.stream()
                    .filter(key -> key.object() == place.object() && key.name().equals(draft.secretKey(place)))
                    .forEach(key -> generated.put(place, key));
        }
        Set<HelmOutput.Place> kept = new HashSet<>();
        // A password comes before the longer texts that it is a part of.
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

    /** The places that come out differently in each render. */
    Set<HelmOutput.Place> unstable() {
        return differences.keySet();
    }

    private void keepDependents(Set<HelmOutput.Place> kept) throws IOException, E, GeneratedValueException {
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
            SecretEntry seed = dependents.get(place);
            if (seed != null) {
                keepDeployed(
                        place,
                        draft.valueIn(
                                live.find(draft.run.manifest(place.object()).key()), place),
                        seed);
            }
        }
    }

    /** The places that change with the same calls as a kept key does, each with such a key. */
    private Map<HelmOutput.Place, SecretEntry> dependents(Set<HelmOutput.Place> kept) throws IOException, E {
        // What differs with no call varied comes from a call that could not be instrumented.
        Set<HelmOutput.Place> restless =
                calls.isEmpty() ? differences.keySet() : varying(List.of()).keySet();
        Map<HelmOutput.Place, SecretEntry> dependents = new HashMap<>();
        link(restless, kept, dependents);
        int size = Math.max(1, Math.ceilDiv(calls.size(), MOST_RUNS));
        for (int from = 0; from < calls.size(); from += size) {
            Set<HelmOutput.Place> changed =
                    new HashSet<>(varying(calls.subList(from, Math.min(calls.size(), from + size)))
                            .keySet());
            changed.removeAll(restless);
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
                .ifPresent(seed -> changed.forEach(place -> dependents.put(place, seed)));
    }

    /** Replaces the random parts at a place by what {@code deployed} has there. */
    private void keepDeployed(HelmOutput.Place place, String deployed, SecretEntry seed)
            throws GeneratedValueException {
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
            throw new GeneratedValueException(
                    draft.run.objects().get(place.object()).origin(),
                    seed,
                    "%s of %s is computed from the random value behind %s. That key keeps its live value, and the cluster has nothing in this place to go with it"
                            .formatted(
                                    place.path(),
                                    draft.run.manifest(place.object()).key(),
                                    seed));
        }
        for (Map.Entry<String, String> part : found.entrySet()) {
            text = text.replace(part.getKey(), part.getValue());
        }
        draft.set(place, text);
        replacements.putAll(found);
        parts.addAll(found.values());
    }

    /** A text that is random nearly throughout counts as a whole, and so does one whose parts are ambiguous. */
    private List<String> randomParts(HelmOutput.Place place) {
        String text = draft.valueIn(draft.run.manifest(place.object()).tree(), place);
        String other = draft.read(place, differences.getOrDefault(place, ""));
        // The other run's parts have no punctuation, so they show the edges better.
        List<String> stretches = new ArrayList<>(FixedText.of(other, TextDiff.differing(other, text))
                .partsOf(text)
                .orElseGet(() -> TextDiff.differing(text, other)));
        // Two salted hashes or two private keys often share a stretch by chance, which would pass for fixed text.
        List<String> units = Stream.concat(
                        draft.run.log().calls(RandomCall.Kind.SALTED).stream().map(SaltedHashes::saltedPart),
                        KEY_BODY.matcher(text).results().map(body -> body.group(1)))
                .filter(unit -> text.contains(unit) && !other.contains(unit))
                .toList();
        stretches.addAll(units);
        List<String> random = units.isEmpty()
                ? stretches
                : FixedText.of(text, stretches).partsOf(text).orElse(units);
        boolean whole = random.stream().mapToInt(String::length).sum() + 2 >= text.length()
                || random.stream()
                        .anyMatch(part ->
                                part.length() < Base64Layers.SHORTEST && text.indexOf(part) != text.lastIndexOf(part));
        return whole ? List.of(text) : random;
    }

    private Map<HelmOutput.Place, String> varying(List<RandomCall> varied) throws IOException, E {
        return draft.run.differences(runner.run(Decoys.varying(choices, varied)));
    }

    /** A certificate that no instrumented call made is still made anew, together with its key. */
    private static boolean isCertificate(SecretEntry key, List<SecretEntry> keys) {
        return key.rendered().startsWith("-----BEGIN ")
                && keys.stream()
                        .anyMatch(other -> other.object() == key.object()
                                && other.rendered().startsWith("-----BEGIN CERTIFICATE"));
    }
}
