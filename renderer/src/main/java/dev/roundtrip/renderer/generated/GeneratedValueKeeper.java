package dev.roundtrip.renderer.generated;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.GeneratedValues;
import dev.roundtrip.renderer.model.LiveLookup;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderedObject;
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
 * Renders a chart so that the values that it generates into Secrets stay as they are in the cluster.
 *
 * <p>A first run shows where the result of each random call ends up. The live Secrets give the current value at each of
 * those places. The chart then runs again with those values as the calls' results, so everything that it computes from
 * them is consistent. {@link UntracedValues} handles values that cannot be traced to a call.
 */
public final class GeneratedValueKeeper {
    /** @param overrides the overrides of the last run of Helm, whose output may have been edited afterwards */
    public record Result(HelmOutput run, CallOverrides overrides, GeneratedValues generatedValues) {}

    private final HelmRunner runner;
    private final LiveLookup live;
    private final Optional<GeneratedValues> previous;
    private final Set<String> known;

    /** The ids of the calls whose results were found in a Secret or, for salted hashes, in any object. */
    private final Set<String> traced = new HashSet<>();

    private final Set<String> onlyInNewKeys = new HashSet<>();

    /** Keys that keep their own live value, although the chart gives them the same random value as another key. */
    private final List<SecretEntry> keysWithOwnValue = new ArrayList<>();

    private CallOverrides overrides = CallOverrides.NONE;
    private HelmOutput run;
    private boolean keepsAny;

    /**
     * @param first the output of a run with no overrides
     * @param previous empty if it is unknown what the running release generated
     */
    public GeneratedValueKeeper(
            HelmRunner runner, HelmOutput first, LiveLookup live, Optional<GeneratedValues> previous) {
        this.runner = runner;
        this.run = first;
        this.live = live;
        this.previous = previous;
        this.known = previous.orElse(GeneratedValues.NONE).values().stream()
                .map(ByteStrings::decode)
                .collect(Collectors.toSet());
    }

    public Result render() throws IOException, RenderException {
        renewLookups();
        HelmOutput first = run;
        overrides = overrides.with(run.log().calls());
        rerunWith(keptRandomValues());
        shareWithChecksums();
        rerunWith(keptHashes());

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
        Set<HelmOutput.Place> unstable = Set.of();
        boolean unexplained = keys.stream()
                .anyMatch(key -> !generated.contains(key) && !key.rendered().equals(key.live()));
        if (unexplained || (!keys.isEmpty() && !untraced.isEmpty())) {
            UntracedValues values = new UntracedValues(runner, overrides, untraced, draft, live, known);
            values.keep(keys);
            generated.addAll(values.generated());
            parts.addAll(values.parts());
            unstable = values.unstable();
            keepsAny |= values.generated().stream().anyMatch(SecretEntry::stays);
        }
        for (SecretEntry key : keysWithOwnValue) {
            keys.stream()
                    .filter(now ->
                            now.secret().equals(key.secret()) && now.name().equals(key.name()))
                    .forEach(now -> draft.set(now, key.live()));
            parts.add(key.live());
        }
        Map<String, String> checksums = keepsAny
                ? new Checksums(draft, live, previous)
                        .keep(run.differences(first).keySet(), unstable)
                : Map.of();
        return new Result(draft.result(), overrides, generatedValues(generated, parts, checksums));
    }

    /**
     * A checksum may include the named template that makes a Secret's data, and so hash random values of its own. This
     * gives those calls the Secret's values instead, provided that only checksums change as a result.
     */
    private void shareWithChecksums() throws IOException, RenderException {
        List<RandomCall> calls = run.log().calls(RandomCall.Kind.RANDOM);
        Map<String, String> bySite = new HashMap<>();
        calls.stream()
                .filter(call -> traced.contains(call.id()))
                .forEach(call -> bySite.putIfAbsent(call.site(), call.value()));
        List<RandomCall> shared = calls.stream()
                .filter(call -> !traced.contains(call.id()) && bySite.containsKey(call.site()))
                .map(call -> call.returning(bySite.getOrDefault(call.site(), "")))
                .toList();
        HelmOutput again =
                shared.isEmpty() ? null : runner.attempt(overrides.with(shared)).orElse(null);
        OutputDraft draft = new OutputDraft(run);
        if (again != null
                && run.differences(again).keySet().stream().allMatch(place -> Checksums.isChecksum(draft, place))) {
            shared.forEach(call -> traced.add(call.id()));
            overrides = overrides.with(shared);
            run = again;
        }
    }

    /** The calls whose results may be in a Secret in a form that cannot be recognised. */
    private List<RandomCall> untraced(List<SecretEntry> keys) {
        // A key that would change may be a hash of a value whose plain text is only in a new key.
        boolean changing =
                keys.stream().anyMatch(key -> key.stays() && !key.rendered().equals(key.live()));
        return run.log().calls().stream()
                .filter(call -> call.kind() != RandomCall.Kind.CERTIFICATE && !isCertificateKey(call))
                .filter(call -> !traced.contains(call.id()) || (changing && onlyInNewKeys.contains(call.id())))
                .toList();
    }

    /**
     * Hides reclaimed keys from {@code lookup}, through which a chart would find its old password again. Many such
     * charts refuse to generate a password during an upgrade, so the new value is taken from a simulated install.
     */
    private void renewLookups() throws IOException, RenderException {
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
        overrides = new CallOverrides(Map.of(), lookups, Map.of());
        run = runner.run(overrides);
    }

    private List<ObjectKey> lookedUpAs(SecretEntry key) {
        return run.log().lookups().keySet().stream()
                .filter(secret -> secret.name().equals(key.secret().name())
                        && (key.secret().namespace().isEmpty() || secret.equals(key.secret())))
                .toList();
    }

    /** Runs the chart again with the {@code kept} results, or if a file got other results when it was included. */
    private void rerunWith(List<RandomCall> kept) throws IOException, RenderException {
        if (kept.isEmpty() && run.log().isConsistent()) {
            return;
        }
        Optional<HelmOutput> again = runner.attempt(overrides.with(kept)).filter(other -> holdsAll(other, kept));
        if (again.isEmpty()) {
            // A live value can break a template that does not quote it. It is then patched into the output instead.
            kept.forEach(call -> traced.remove(call.id()));
            keysWithOwnValue.clear();
            return;
        }
        keepsAny |= !kept.isEmpty();
        run = again.get();
        overrides = overrides.with(run.log().calls());
    }

    /** Whether the kept values reached their Secrets intact, and as strings. */
    private boolean holdsAll(HelmOutput other, List<RandomCall> kept) {
        List<String> values = kept.stream()
                .filter(call -> call.kind() == RandomCall.Kind.RANDOM)
                .map(RandomCall::value)
                .toList();
        List<SecretEntry> keys = SecretEntry.allIn(other, live);
        return values.stream().allMatch(value -> {
            List<SecretEntry> holders = keys.stream()
                    .filter(key -> key.rendered().contains(value)
                            || !key.holds(List.of(value)).isEmpty())
                    .toList();
            return !holders.isEmpty()
                    && holders.stream()
                            .filter(key -> key.rendered().equals(value))
                            .allMatch(key -> SecretBytes.isString(
                                    other.manifest(key.object()).tree(), key.name()));
        });
    }

    private List<RandomCall> keptRandomValues() throws RenderException {
        List<RandomCall> calls = run.log().calls(RandomCall.Kind.RANDOM).stream()
                .filter(call -> !isCertificateKey(call))
                .toList();
        Set<String> values = calls.stream().map(RandomCall::value).collect(Collectors.toSet());
        Map<SecretEntry, Set<String>> held = new HashMap<>();
        Map<SecretEntry, Map<String, String>> found = new HashMap<>();
        List<SecretEntry> keys = SecretEntry.allIn(run, live);
        // Salted hashes differ from the live ones too, so they must not be taken for fixed text.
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
            List<SecretEntry> holders = keys.stream()
                    .filter(key -> held.getOrDefault(key, Set.of()).contains(call.value()))
                    .toList();
            // Two short results may be equal by chance, and then it is unknown which one a key holds.
            if (holders.isEmpty()
                    || (untraceable.contains(call.value()) && holders.stream().noneMatch(SecretEntry::reclaimed))
                    || calls.stream()
                                    .filter(other -> other.value().equals(call.value()))
                                    .count()
                            > 1) {
                continue;
            }
            traced.add(call.id());
            if (holders.stream().allMatch(key -> key.live().isEmpty())) {
                onlyInNewKeys.add(call.id());
            } else if (holders.stream().noneMatch(SecretEntry::reclaimed)) {
                liveValue(call, holders, found).ifPresent(value -> kept.add(call.returning(value)));
            }
        }
        return kept;
    }

    /** The live value for a call. If Secrets disagree, one changed since the last render wins, and then the shortest key. */
    private Optional<String> liveValue(
            RandomCall call, List<SecretEntry> holders, Map<SecretEntry, Map<String, String>> found)
            throws RenderException {
        Map<SecretEntry, String> values = new HashMap<>();
        for (SecretEntry key : holders) {
            Optional.ofNullable(found.getOrDefault(key, Map.of()).get(call.value()))
                    .ifPresent(value -> values.put(key, value));
        }
        Optional<String> chosen = holders.stream()
                .filter(values::containsKey)
                .min(Comparator.<SecretEntry, Boolean>comparing(key -> known.contains(values.get(key)))
                        .thenComparingInt(key -> key.rendered().length()))
                .map(values::get);
        for (SecretEntry key : holders) {
            String own = values.get(key);
            if (chosen.isEmpty() && key.stays() && mayHoldGeneratedValue(key)) {
                throw key.cannotKeep(
                        run.objects().get(key.object()).origin(),
                        "the chart generates a part of %s, and the live value is too different to tell which part to keep"
                                .formatted(key));
            }
            boolean outdated = known.contains(own) && !known.contains(chosen.orElse(""));
            if (own != null
                    && !own.equals(chosen.orElse(own))
                    && !outdated
                    && key.rendered().equals(call.value())) {
                keysWithOwnValue.add(key);
            }
        }
        return chosen;
    }

    /** Whether the live value may contain something generated that the render would lose. */
    private boolean mayHoldGeneratedValue(SecretEntry key) {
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

    /** Keeps a live salted hash if it still verifies against the call's current inputs. */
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
        for (RenderedObject object : hashes.isEmpty() ? List.<RenderedObject>of() : run.objects()) {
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

    /** A certificate's key must match it, so the two are always generated together. */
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

    private static GeneratedValues generatedValues(
            Set<SecretEntry> generated, Set<String> parts, Map<String, String> checksums) {
        return new GeneratedValues(
                generated.stream()
                        .collect(Collectors.groupingBy(
                                SecretEntry::secret,
                                Collectors.mapping(SecretEntry::name, Collectors.toUnmodifiableSet()))),
                parts.stream().map(ByteStrings::encode).collect(Collectors.toSet()),
                checksums);
    }
}
