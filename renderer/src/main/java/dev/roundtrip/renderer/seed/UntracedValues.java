package dev.roundtrip.renderer.seed;

import dev.roundtrip.renderer.compare.Stretches;
import dev.roundtrip.renderer.template.Call;
import dev.roundtrip.renderer.template.Choices;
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

    private final Runner<E> runner;
    private final Choices choices;
    private final List<Call> calls;
    private final Draft draft;
    private final Live live;
    private final Set<String> known;

    private final Map<Run.Place, SecretKey> generated = new HashMap<>();
    private final Map<String, String> replacements = new HashMap<>();
    private final Map<String, String> passwords = new HashMap<>();
    private final Set<String> parts = new HashSet<>();
    private Map<Run.Place, String> differences = Map.of();

    UntracedValues(Runner<E> runner, Choices choices, List<Call> calls, Draft draft, Live live, Set<String> known) {
        this.runner = runner;
        this.choices = choices;
        this.calls = calls;
        this.draft = draft;
        this.live = live;
        this.known = known;
    }

    void keep(List<SecretKey> keys) throws IOException, E, SeedException {
        differences = varying(calls);
        for (Run.Place place : differences.keySet()) {
            keys.stream()
                    .filter(key -> key.object() == place.object() && key.name().equals(draft.secretKey(place)))
                    .forEach(key -> generated.put(place, key));
        }
        Set<Run.Place> kept = new HashSet<>();
        // A password comes before the longer texts that it is a part of.
        List<Map.Entry<Run.Place, SecretKey>> shortestFirst = generated.entrySet().stream()
                .sorted(Comparator.comparingInt(
                        entry -> entry.getValue().rendered().length()))
                .toList();
        for (Map.Entry<Run.Place, SecretKey> entry : shortestFirst) {
            SecretKey key = entry.getValue();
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

    Set<SecretKey> generated() {
        return Set.copyOf(generated.values());
    }

    /** The generated parts, as they are in the result. */
    Set<String> parts() {
        return parts;
    }

    /** The places that come out differently in each render. */
    Set<Run.Place> unsteady() {
        return differences.keySet();
    }

    private void keepDependents(Set<Run.Place> kept) throws IOException, E, SeedException {
        Map<String, String> copies = new HashMap<>(replacements);
        List<Run.Place> open = new ArrayList<>();
        for (Run.Place place : differences.keySet()) {
            if (!kept.contains(place) && !Checksums.isOne(draft, place)) {
                String replaced = Layers.replace(draft.get(place), copies);
                boolean explained = randomParts(place).stream().noneMatch(replaced::contains);
                if (!replaced.equals(draft.get(place))) {
                    draft.set(place, replaced);
                }
                if (!explained) {
                    open.add(place);
                }
            }
        }
        Map<Run.Place, SecretKey> dependents = open.isEmpty() ? Map.of() : dependents(kept);
        for (Run.Place place : open) {
            SecretKey seed = dependents.get(place);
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
    private Map<Run.Place, SecretKey> dependents(Set<Run.Place> kept) throws IOException, E {
        // What differs with no call varied comes from a call that could not be instrumented.
        Set<Run.Place> restless =
                calls.isEmpty() ? differences.keySet() : varying(List.of()).keySet();
        Map<Run.Place, SecretKey> dependents = new HashMap<>();
        link(restless, kept, dependents);
        int size = Math.max(1, Math.ceilDiv(calls.size(), MOST_RUNS));
        for (int from = 0; from < calls.size(); from += size) {
            Set<Run.Place> changed = new HashSet<>(varying(calls.subList(from, Math.min(calls.size(), from + size)))
                    .keySet());
            changed.removeAll(restless);
            link(changed, kept, dependents);
        }
        return dependents;
    }

    private void link(Set<Run.Place> changed, Set<Run.Place> kept, Map<Run.Place, SecretKey> dependents) {
        changed.stream()
                .filter(kept::contains)
                .map(generated::get)
                .findFirst()
                .ifPresent(seed -> changed.forEach(place -> dependents.put(place, seed)));
    }

    /** Replaces the random parts at a place by what {@code deployed} has there. */
    private void keepDeployed(Run.Place place, String deployed, SecretKey seed) throws SeedException {
        String text = Layers.replace(draft.get(place), passwords);
        Set<String> random = randomParts(place).stream().filter(text::contains).collect(Collectors.toSet());
        Map<String, String> found =
                deployed.isEmpty() ? Map.of() : Alignment.counterparts(text, random, deployed, known);
        boolean complete = found.keySet().containsAll(random);
        if ((!complete || found.containsValue(deployed))
                && !deployed.isEmpty()
                && Outline.of(text, random).isPassword()) {
            found = Map.of(text, deployed);
            passwords.putAll(found);
        } else if (!complete) {
            throw new SeedException(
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
    private List<String> randomParts(Run.Place place) {
        String text = draft.valueIn(draft.run.manifest(place.object()).tree(), place);
        String other = draft.read(place, differences.getOrDefault(place, ""));
        // The other run's parts have no punctuation, so they show the edges better.
        List<String> stretches = new ArrayList<>(Outline.of(other, Stretches.differing(other, text))
                .partsOf(text)
                .orElseGet(() -> Stretches.differing(text, other)));
        // Two salted hashes or two private keys often share a stretch by chance, which would pass for fixed text.
        List<String> units = Stream.concat(
                        draft.run.log().calls(Call.Kind.SALTED).stream().map(SaltedHashes::saltedPart),
                        KEY_BODY.matcher(text).results().map(body -> body.group(1)))
                .filter(unit -> text.contains(unit) && !other.contains(unit))
                .toList();
        stretches.addAll(units);
        List<String> random = units.isEmpty()
                ? stretches
                : Outline.of(text, stretches).partsOf(text).orElse(units);
        boolean whole = random.stream().mapToInt(String::length).sum() + 2 >= text.length()
                || random.stream()
                        .anyMatch(part ->
                                part.length() < Layers.SHORTEST && text.indexOf(part) != text.lastIndexOf(part));
        return whole ? List.of(text) : random;
    }

    private Map<Run.Place, String> varying(List<Call> varied) throws IOException, E {
        return draft.run.differences(runner.run(Decoys.varying(choices, varied)));
    }

    /** A certificate that no instrumented call made is still made anew, together with its key. */
    private static boolean isCertificate(SecretKey key, List<SecretKey> keys) {
        return key.rendered().startsWith("-----BEGIN ")
                && keys.stream()
                        .anyMatch(other -> other.object() == key.object()
                                && other.rendered().startsWith("-----BEGIN CERTIFICATE"));
    }
}
