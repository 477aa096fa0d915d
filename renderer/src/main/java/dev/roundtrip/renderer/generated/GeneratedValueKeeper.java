package dev.roundtrip.renderer.generated;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.GeneratedValues;
import dev.roundtrip.renderer.model.LiveLookup;
import dev.roundtrip.renderer.template.ByteStrings;
import dev.roundtrip.renderer.template.CallOverrides;
import dev.roundtrip.renderer.template.RandomCall;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * Renders a chart so that what it generates into a Secret stays as it is in the cluster.
 *
 * <p>A first run shows where each random call's result lands. The live Secrets say what is in that place now, and the
 * chart is run again with those values as the calls' results, so all that it computes from them follows. What cannot
 * be traced back to a call is left to {@link UntracedValues}.
 */
public final class GeneratedValueKeeper<E extends Exception> {
    /** @param choices those that gave the run, before any value was put in its objects */
    public record Result(HelmOutput run, CallOverrides choices, GeneratedValues seeds) {}

    private final HelmRunner<E> runner;
    private final LiveLookup live;
    private final Optional<GeneratedValues> previous;
    private final Set<String> known;

    /** The ids of the calls whose results were found in a Secret or, for salted hashes, in any object. */
    private final Set<String> traced = new HashSet<>();

    private final Set<String> onlyInNewKeys = new HashSet<>();

    /** Keys that keep a value of their own, though the chart gives them the same call's result as another key. */
    private final List<SecretEntry> dissenting = new ArrayList<>();

    private CallOverrides choices = CallOverrides.NONE;
    private HelmOutput run;
    private boolean keepsAny;

    /**
     * @param first a run with no choices
     * @param previous empty if it is unknown what the running release generated
     */
    public GeneratedValueKeeper(
            HelmRunner<E> runner, HelmOutput first, LiveLookup live, Optional<GeneratedValues> previous) {
        this.runner = runner;
        this.run = first;
        this.live = live;
        this.previous = previous;
        this.known = previous.orElse(GeneratedValues.NONE).values().stream()
                .map(ByteStrings::decode)
                .collect(Collectors.toSet());
    }

    public Result render() throws IOException, E, GeneratedValueException {
        renewLookups();
        HelmOutput first = run;
        choices = choices.with(run.log().calls());
        choose(keptRandomValues());
        shareWithChecksums();
        choose(keptHashes());

        OutputDraft draft = new OutputDraft(run);
        List<SecretEntry> keys = SecretEntry.allIn(run, live);
        List<RandomCall> untraced = untraced(keys);
        Set<String> parts = run.log().calls(RandomCall.Kind.RANDOM).stream()
                .filter(call -> traced.contains(call.id()))
                .map(RandomCall::value)
                .collect(Collectors.toCollection(HashSet::new));
        Set<String> generatedParts = new HashSet<>(parts);
        generatedParts.addAll(certificates());
        Set<SecretEntry> generated = keys.stream()
                .filter(key -> !key.holds(generatedParts).isEmpty())
                .collect(Collectors.toCollection(HashSet::new));
        Set<HelmOutput.Place> unsteady = Set.of();
        boolean unexplained = keys.stream()
                .anyMatch(key -> !generated.contains(key) && !key.rendered().equals(key.live()));
        if (unexplained || (!keys.isEmpty() && !untraced.isEmpty())) {
            UntracedValues<E> values = new UntracedValues<>(runner, choices, untraced, draft, live, known);
            values.keep(keys);
            generated.addAll(values.generated());
            parts.addAll(values.parts());
            unsteady = values.unstable();
            keepsAny |= values.generated().stream().anyMatch(SecretEntry::stays);
        }
        for (SecretEntry key : dissenting) {
            keys.stream()
                    .filter(now ->
                            now.secret().equals(key.secret()) && now.name().equals(key.name()))
                    .forEach(now -> draft.set(now, key.live()));
            parts.add(key.live());
        }
        Map<String, String> checksums = keepsAny
                ? new Checksums(draft, live, previous)
                        .keep(run.differences(first).keySet(), unsteady)
                : Map.of();
        return new Result(draft.result(), choices, seeds(generated, parts, checksums));
    }

    /**
     * A checksum may include the named template that makes a Secret's data, and so hash values of its own. It is given
     * the Secret's instead, provided that nothing but checksums changes by that.
     */
    private void shareWithChecksums() throws IOException, E {
        List<RandomCall> calls = run.log().calls(RandomCall.Kind.RANDOM);
        Map<String, String> seeds = new HashMap<>();
        calls.stream()
                .filter(call -> traced.contains(call.id()))
                .forEach(call -> seeds.putIfAbsent(call.site(), call.value()));
        List<RandomCall> shared = calls.stream()
                .filter(call -> !traced.contains(call.id()) && seeds.containsKey(call.site()))
                .map(call -> call.returning(seeds.getOrDefault(call.site(), "")))
                .toList();
        HelmOutput again =
                shared.isEmpty() ? null : runner.attempt(choices.with(shared)).orElse(null);
        OutputDraft draft = new OutputDraft(run);
        if (again != null
                && run.differences(again).keySet().stream().allMatch(place -> Checksums.isChecksum(draft, place))) {
            shared.forEach(call -> traced.add(call.id()));
            choices = choices.with(shared);
            run = again;
        }
    }

    /** The calls whose results may be in a Secret in a form that cannot be recognised. */
    private List<RandomCall> untraced(List<SecretEntry> keys) {
        // A key that would change may be a hash of a value that only a new key has in the clear.
        boolean changing =
                keys.stream().anyMatch(key -> key.stays() && !key.rendered().equals(key.live()));
        return run.log().calls().stream()
                .filter(call -> call.kind() != RandomCall.Kind.CERTIFICATE && !isCertificateKey(call))
                .filter(call -> !traced.contains(call.id()) || (changing && onlyInNewKeys.contains(call.id())))
                .toList();
    }

    /**
     * A chart that keeps its password by {@code lookup} would find a reclaimed one again. Many such charts refuse to
     * generate one in an upgrade, so the new value comes from an install that finds none.
     */
    private void renewLookups() throws IOException, E {
        Map<ObjectKey, Map<String, String>> lookups = new HashMap<>();
        for (SecretEntry key : SecretEntry.allIn(run, live)) {
            if (key.reclaimed()) {
                lookedUpAs(key)
                        .forEach(secret -> lookups.computeIfAbsent(secret, _ -> new HashMap<>())
                                .put(key.name(), ""));
            }
        }
        if (lookups.isEmpty()) {
            return;
        }
        Map<ObjectKey, Map<String, String>> hidden = new HashMap<>();
        lookups.keySet()
                .forEach(secret -> hidden.put(
                        secret,
                        run.log().lookups().getOrDefault(secret, Map.of()).keySet().stream()
                                .collect(Collectors.toMap(key -> key, _ -> ""))));
        for (SecretEntry key : SecretEntry.allIn(runner.install(new CallOverrides(Map.of(), hidden, Map.of())), live)) {
            lookedUpAs(key)
                    .forEach(secret -> lookups.getOrDefault(secret, new HashMap<>())
                            .replace(key.name(), ByteStrings.encode(key.rendered())));
        }
        choices = new CallOverrides(Map.of(), lookups, Map.of());
        run = runner.run(choices);
    }

    private List<ObjectKey> lookedUpAs(SecretEntry key) {
        return run.log().lookups().keySet().stream()
                .filter(secret -> secret.name().equals(key.secret().name())
                        && (key.secret().namespace().isEmpty() || secret.equals(key.secret())))
                .toList();
    }

    /** Runs the chart again if these results, or the two that an included file got, would change what it prints. */
    private void choose(List<RandomCall> kept) throws IOException, E {
        if (kept.isEmpty() && run.log().isConsistent()) {
            return;
        }
        Optional<HelmOutput> again = runner.attempt(choices.with(kept)).filter(other -> holdsAll(other, kept));
        if (again.isEmpty()) {
            // A live value can break a template that does not quote it. It is then put into the output instead.
            kept.forEach(call -> traced.remove(call.id()));
            dissenting.clear();
            return;
        }
        keepsAny |= !kept.isEmpty();
        run = again.get();
        choices = choices.with(run.log().calls());
    }

    /** Whether the values that were taken from Secrets arrived there whole, and as strings. */
    private boolean holdsAll(HelmOutput other, List<RandomCall> kept) {
        List<String> values = kept.stream()
                .filter(call -> call.kind() == RandomCall.Kind.RANDOM)
                .map(RandomCall::value)
                .toList();
        List<SecretEntry> keys = SecretEntry.allIn(other, live);
        return values.stream().allMatch(value -> {
            List<SecretEntry> homes = keys.stream()
                    .filter(key -> key.rendered().contains(value)
                            || !key.holds(List.of(value)).isEmpty())
                    .toList();
            return !homes.isEmpty()
                    && homes.stream()
                            .filter(key -> key.rendered().equals(value))
                            .allMatch(key -> SecretBytes.isString(
                                    other.manifest(key.object()).tree(), key.name()));
        });
    }

    private List<RandomCall> keptRandomValues() throws GeneratedValueException {
        List<RandomCall> calls = run.log().calls(RandomCall.Kind.RANDOM).stream()
                .filter(call -> !isCertificateKey(call))
                .toList();
        Set<String> values = calls.stream().map(RandomCall::value).collect(Collectors.toSet());
        Map<SecretEntry, Set<String>> held = new HashMap<>();
        Map<SecretEntry, Map<String, String>> found = new HashMap<>();
        List<SecretEntry> keys = SecretEntry.allIn(run, live);
        // Hashes differ from the live ones too, and must not count against their surroundings.
        Set<String> varying = new HashSet<>(values);
        run.log().calls(RandomCall.Kind.SALTED).forEach(call -> varying.add(SaltedHashes.saltedPart(call)));
        Set<String> untraceable = new HashSet<>();
        for (SecretEntry key : keys) {
            Set<String> parts = key.holds(values);
            held.put(key, parts);
            if (key.stays() && !parts.isEmpty()) {
                Map<String, String> theirs = key.counterparts(varying, known);
                found.put(key, theirs);
                if (key.isIndivisible(values, theirs)) {
                    untraceable.addAll(parts);
                }
            }
        }
        List<RandomCall> kept = new ArrayList<>();
        for (RandomCall call : calls) {
            List<SecretEntry> homes = keys.stream()
                    .filter(key -> held.getOrDefault(key, Set.of()).contains(call.value()))
                    .toList();
            // Two short results may be equal by chance, and then there is no telling whose a key holds.
            if (homes.isEmpty()
                    || (untraceable.contains(call.value()) && homes.stream().noneMatch(SecretEntry::reclaimed))
                    || calls.stream()
                                    .filter(other -> other.value().equals(call.value()))
                                    .count()
                            > 1) {
                continue;
            }
            traced.add(call.id());
            if (homes.stream().allMatch(key -> key.live().isEmpty())) {
                onlyInNewKeys.add(call.id());
            } else if (homes.stream().noneMatch(SecretEntry::reclaimed)) {
                liveValue(call, homes, found).ifPresent(value -> kept.add(call.returning(value)));
            }
        }
        return kept;
    }

    /** Where the Secrets disagree, a value that was changed since the last render wins, and then a key of its own. */
    private Optional<String> liveValue(
            RandomCall call, List<SecretEntry> homes, Map<SecretEntry, Map<String, String>> found)
            throws GeneratedValueException {
        Map<SecretEntry, String> values = new HashMap<>();
        for (SecretEntry key : homes) {
            Optional.ofNullable(found.getOrDefault(key, Map.of()).get(call.value()))
                    .ifPresent(value -> values.put(key, value));
        }
        Optional<String> chosen = homes.stream()
                .filter(values::containsKey)
                .min(Comparator.<SecretEntry, Boolean>comparing(key -> known.contains(values.get(key)))
                        .thenComparingInt(key -> key.rendered().length()))
                .map(values::get);
        for (SecretEntry key : homes) {
            String own = values.get(key);
            if (chosen.isEmpty() && key.stays() && mayHoldSeed(key)) {
                throw new GeneratedValueException(
                        run.objects().get(key.object()).origin(),
                        key,
                        "the chart generates a part of %s, and the live value is too different to tell which part to keep"
                                .formatted(key));
            }
            boolean outdated = known.contains(own) && !known.contains(chosen.orElse(""));
            if (own != null
                    && !own.equals(chosen.orElse(own))
                    && !outdated
                    && key.rendered().equals(call.value())) {
                dissenting.add(key);
            }
        }
        return chosen;
    }

    /** Whether the live value has something that may have been generated, and that the render would lose. */
    private boolean mayHoldSeed(SecretEntry key) {
        if (previous.isPresent()) {
            return previous.get().keys().getOrDefault(key.secret(), Set.of()).contains(key.name())
                    && known.stream().noneMatch(key.live()::contains);
        }
        return List.of(key.live().split("[^A-Za-z0-9]+", -1)).stream()
                        .anyMatch(word -> word.length() >= 8
                                && Alignment.looksRandom(word)
                                && !key.rendered().contains(word))
                && key.counterparts(
                                run.log().calls().stream()
                                        .map(RandomCall::value)
                                        .toList(),
                                known)
                        .isEmpty();
    }

    /** A live hash stays if it is one of the call's inputs as they are now. */
    private List<RandomCall> keptHashes() {
        List<RandomCall> calls = run.log().calls(RandomCall.Kind.SALTED);
        Set<String> hashes = calls.stream().map(SaltedHashes::saltedPart).collect(Collectors.toSet());
        Set<String> landed = new HashSet<>();
        Map<String, String> found = new HashMap<>();
        for (SecretEntry key : hashes.isEmpty() ? List.<SecretEntry>of() : SecretEntry.allIn(run, live)) {
            landed.addAll(key.holds(hashes));
            if (key.stays()) {
                key.counterparts(hashes, Set.of()).forEach(found::putIfAbsent);
            }
        }
        for (HelmOutput.Printed object : hashes.isEmpty() ? List.<HelmOutput.Printed>of() : run.objects()) {
            String text = ByteStrings.of(Json.print(object.manifest().tree()));
            Set<String> held = object.manifest().key().isSecret() ? Set.of() : Base64Layers.find(text, hashes);
            JsonNode deployed =
                    held.isEmpty() ? Json.ABSENT : live.find(object.manifest().key());
            landed.addAll(held);
            if (deployed.isObject()) {
                Base64Layers.counterparts(text, hashes, ByteStrings.of(Json.print(deployed)), Set.of())
                        .forEach(found::putIfAbsent);
            }
        }
        List<RandomCall> kept = new ArrayList<>();
        for (RandomCall call : calls) {
            String hash = SaltedHashes.saltedPart(call);
            String theirs = found.get(hash);
            if (landed.contains(hash)) {
                traced.add(call.id());
            }
            if (theirs != null && SaltedHashes.fits(call, theirs)) {
                kept.add(call.returning(call.value().replace(hash, theirs)));
            }
        }
        return kept;
    }

    /** It must match its certificate, and so is made anew with it. */
    private boolean isCertificateKey(RandomCall call) {
        return call.value().contains("PRIVATE KEY")
                && certificates().contains(call.value().strip());
    }

    private Set<String> certificates() {
        return run.log().calls(RandomCall.Kind.CERTIFICATE).stream()
                .flatMap(call -> List.of(call.value().split(" ", -1)).stream())
                .map(part -> ByteStrings.decode(part).strip())
                .collect(Collectors.toSet());
    }

    private static GeneratedValues seeds(Set<SecretEntry> generated, Set<String> parts, Map<String, String> checksums) {
        return new GeneratedValues(
                generated.stream()
                        .collect(Collectors.groupingBy(
                                SecretEntry::secret,
                                Collectors.mapping(SecretEntry::name, Collectors.toUnmodifiableSet()))),
                parts.stream().map(ByteStrings::encode).collect(Collectors.toSet()),
                checksums);
    }
}
