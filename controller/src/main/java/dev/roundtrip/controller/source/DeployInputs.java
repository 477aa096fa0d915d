package dev.roundtrip.controller.source;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.HelmSpec;
import dev.roundtrip.controller.api.spec.KustomizeSpec;
import dev.roundtrip.controller.api.spec.Rollback;
import dev.roundtrip.controller.checkpoint.DeployLog;
import dev.roundtrip.controller.checkpoint.SpecInputs;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a GitSync gives a render: its spec's {@code helm} and {@code kustomize} with the ConfigMaps and Secrets that those
 * name or, during a rollback, all of these as they were then. Credentials and keys are always today's.
 */
public final class DeployInputs {
    /** How each of the {@link #notices} ends. */
    public static final String EARLIER_VALUES =
            " has changed since that deploy, and the rollback uses its earlier values";

    private final GitSync sync;
    private final Specs.Lookup live;
    private final Optional<SpecInputs> pinned;

    private DeployInputs(GitSync sync, Specs.Lookup live, Optional<SpecInputs> pinned) {
        this.sync = sync;
        this.live = live;
        this.pinned = pinned;
    }

    /** What is deployed now. */
    public static DeployInputs of(GitSync sync, DeployLog log, Specs.Lookup live) {
        return new DeployInputs(effective(sync, log), live, pinnedIn(sync, log));
    }

    /** The GitSync with the {@code helm} and {@code kustomize} that its rollback names. */
    public static GitSync effective(GitSync sync, DeployLog log) {
        return pinnedIn(sync, log)
                .map(inputs -> sync.with(sync.spec().withInputs(withTodaysLogin(inputs, sync))))
                .orElse(sync);
    }

    /** The Secret of that time may have been replaced by another. Today's is never sent to another repository. */
    private static JsonNode withTodaysLogin(SpecInputs inputs, GitSync sync) {
        ObjectNode then = (ObjectNode) Json.parse(inputs.spec());
        JsonNode today = sync.spec().inputs().path("helm");
        if (today.has("secretRef") && today.at("/chart/repository").equals(then.at("/helm/chart/repository"))) {
            then.withObjectProperty("helm").set("secretRef", today.get("secretRef"));
        }
        return then;
    }

    public static String pinnedId(GitSync sync) {
        return sync.spec().rollback().map(Rollback::inputs).orElse("");
    }

    private static Optional<SpecInputs> pinnedIn(GitSync sync, DeployLog log) {
        return log.find(pinnedId(sync));
    }

    public GitSync sync() {
        return sync;
    }

    /** @throws Refusal if a Secret or ConfigMap is missing, or the inputs that a rollback names are not known */
    public Specs.RenderInput toRender(String path) {
        if (pinned.isEmpty() && !pinnedId(sync).isEmpty()) {
            throw new Refusal("the spec.helm and spec.kustomize that the rollback names are not in the checkpoint. Run "
                    + CommandHint.of(sync, "resume") + ", or "
                    + CommandHint.of(
                            sync,
                            "rollback",
                            sync.spec().rollback().orElseThrow().commit()) + " to use today's");
        }
        return Specs.renderInput(sync, path, this::lookUp)
                .withSecrets(pinned.map(SpecInputs::secrets).orElse(Set.of()));
    }

    /** @param secrets the stretches of these inputs that are known to be secret */
    public SpecInputs toRemember(Set<String> secrets) {
        String spec = pinned.map(SpecInputs::spec)
                .orElseGet(() -> Json.print(sync.spec().inputs()));
        return new SpecInputs(spec, used(this::lookUp), secrets);
    }

    /** The other fields of the spec that decide a render. */
    public String source() {
        ObjectNode fields = sync.spec().toJson().retain("source", "targetNamespace", "rollback");
        fields.withObjectProperty("source").retain("url", "path", "branch", "tag", "semver", "commit");
        return Json.print(fields);
    }

    /** A rollback may bring back a password that has been replaced since, which its user must know. */
    public List<String> notices() {
        if (pinned.isEmpty()) {
            return List.of();
        }
        Map<ObjectKey, Map<String, String>> today = used(live);
        return pinned.get().named().entrySet().stream()
                .filter(then -> !then.getValue().equals(today.get(then.getKey())))
                .map(then -> then.getKey() + EARLIER_VALUES)
                .sorted()
                .toList();
    }

    private Optional<Map<String, byte[]>> lookUp(ObjectKey key) {
        Predicate<String> used = pinned.isEmpty() ? null : keysUsed().get(key);
        if (used == null) {
            return live.apply(key);
        }
        Map<String, String> then = pinned.orElseThrow().named().get(key);
        // The same Secret may also hold credentials.
        Map<String, byte[]> data = new TreeMap<>(live.apply(key).orElse(Map.of()));
        data.keySet().removeIf(used);
        if (then != null) {
            then.forEach((name, value) -> data.put(name, Base64.getDecoder().decode(value)));
        }
        return then == null && data.isEmpty() ? Optional.empty() : Optional.of(data);
    }

    private Map<ObjectKey, Map<String, String>> used(Specs.Lookup lookup) {
        Map<ObjectKey, Map<String, String>> named = new HashMap<>();
        keysUsed()
                .forEach((key, used) -> lookup.apply(key)
                        .ifPresent(data -> named.put(
                                key,
                                data.entrySet().stream()
                                        .filter(entry -> used.test(entry.getKey()))
                                        .collect(Collectors.toMap(
                                                Map.Entry::getKey,
                                                entry -> Base64.getEncoder().encodeToString(entry.getValue()))))));
        return named;
    }

    /** For each ConfigMap and Secret that gives values, which of its keys do. */
    private Map<ObjectKey, Predicate<String>> keysUsed() {
        Map<ObjectKey, Predicate<String>> used = new HashMap<>();
        for (HelmSpec.ValuesFrom from : sync.spec().helm().valuesFrom()) {
            used.merge(keyOf(from.kind(), from.name()), from.key()::equals, Predicate::or);
        }
        sync.spec().kustomize().substituteFrom().forEach(from -> used.put(keyOf(from.kind(), from.name()), _ -> true));
        return used;
    }

    private ObjectKey keyOf(KustomizeSpec.ValuesRef.Kind kind, String name) {
        return Specs.keyOf(sync, kind, name);
    }
}
