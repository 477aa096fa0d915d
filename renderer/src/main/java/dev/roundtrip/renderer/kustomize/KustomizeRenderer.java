package dev.roundtrip.renderer.kustomize;

import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.compare.DerivedValues;
import dev.roundtrip.renderer.compare.RenderDiff;
import dev.roundtrip.renderer.files.ConfinedTree;
import dev.roundtrip.renderer.files.LocalConfig;
import dev.roundtrip.renderer.files.ManifestFile;
import dev.roundtrip.renderer.files.RenderSource;
import dev.roundtrip.renderer.limits.MemoryBudget;
import dev.roundtrip.renderer.limits.ObjectCounter;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.YamlWriter;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderTools;
import dev.roundtrip.renderer.model.RenderedObject;
import dev.roundtrip.renderer.process.Workspace;
import dev.roundtrip.renderer.sops.DecoySecrets;
import dev.roundtrip.renderer.sops.Sops;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Builds kustomizations. An object that is unchanged since the {@code earlier} build keeps its instance. */
public final class KustomizeRenderer {
    private interface SecondBuild {
        KustomizeBuild run() throws IOException, RenderException;
    }

    private final RenderTools tools;
    private final Sops sops;

    public KustomizeRenderer(RenderTools tools, Sops sops) {
        this.sops = sops;
        this.tools = tools;
    }

    /** As in Flux, {@code overlay} is added to the kustomization itself, so its patches see names without the prefix. */
    public KustomizeBuild build(Tree tree, String folder, SpecOverlay overlay, @Nullable KustomizeBuild earlier)
            throws IOException, RenderException {
        return build(tree, folder, overlay, earlier, false);
    }

    /** Builds a kustomization that was found under a plain folder, unless nothing that it read has changed. */
    public KustomizeBuild subfolder(Tree tree, String folder, @Nullable KustomizeBuild earlier)
            throws IOException, RenderException {
        return earlier != null && earlier.inputs().areUnchangedIn(tree)
                ? earlier
                : build(tree, folder, SpecOverlay.NONE, earlier, true);
    }

    /** Applies {@code overlay}, whose paths are relative to {@code folder}, to objects that are already rendered. */
    public KustomizeBuild overlay(
            Tree tree, String folder, RenderResult objects, SpecOverlay overlay, @Nullable KustomizeBuild earlier)
            throws IOException, RenderException {
        BuildSecrets secrets = new BuildSecrets(sops, objects, overlay.options());
        KustomizeBuild build = overlay(tree, folder, objects, overlay, earlier, secrets);
        return withDerived(
                build,
                secrets,
                () -> overlay(tree, folder, DecoySecrets.of(objects), overlay, null, secrets.withDecoys()));
    }

    private KustomizeBuild overlay(
            Tree tree,
            String folder,
            RenderResult objects,
            SpecOverlay overlay,
            @Nullable KustomizeBuild earlier,
            BuildSecrets secrets)
            throws IOException, RenderException {
        try (Workspace workspace = workspace(objects)) {
            BuildStaging staging = new BuildStaging(tools, secrets, new ConfinedTree(tree), workspace);
            BuildStaging.Location location = staging.freshLocation(SpecOverlay.LABEL, folder);
            Map<ObjectKey, RenderedObject> origins = new HashMap<>();
            long trees = objects.objects().stream()
                    .mapToLong(object -> object.manifest().treeSize())
                    .sum();
            byte[] yaml = MemoryBudget.borrow(
                    SpecOverlay.LABEL, 2 * trees, () -> asInput(objects, staging.temporaryNames(), origins));
            ObjectNode kustomization = Json.object();
            kustomization.putArray("resources").add(staging.attach(location, SpecOverlay.LABEL, yaml));
            RenderResult built = run(staging, location, kustomization, overlay, origins, earlier);
            Set<DerivedValue> derived = DerivedValues.relocated(objects.derived(), built.objects());
            RenderResult overlaid = new RenderResult(built.objects(), objects.notices(), objects.secrets(), derived);
            return finish(staging, location, overlaid.withAdded(built.notices(), List.of()), secrets, earlier);
        }
    }

    /** Marks the values that Kustomize computed from secrets. If one build cannot show that, a second is compared. */
    private static KustomizeBuild withDerived(KustomizeBuild build, BuildSecrets secrets, SecondBuild second) {
        RenderResult real = build.rendering();
        Set<DerivedValue> derived = new HashSet<>(DerivedValues.ofSecretNames(real.objects()));
        if (secrets.mayHaveSpread()) {
            try {
                derived.addAll(RenderDiff.between(real, second.run().rendering(), secrets.publicWords()));
            } catch (IOException | RenderException _) {
                derived.addAll(RenderDiff.notPublic(real, secrets.publicWords()));
            }
        }
        return build.with(real.withDerived(DerivedValues.outsideSecretData(derived)));
    }

    /** Writes the objects as one YAML file, and fills {@code origins} with the object behind each document. */
    private static byte[] asInput(
            RenderResult objects, TemporaryNames temporaryNames, Map<ObjectKey, RenderedObject> origins) {
        List<JsonNode> documents = objects.objects().stream()
                .<JsonNode>map(object -> object.manifest().tree())
                .toList();
        temporaryNames.nameNameless(documents);
        temporaryNames.renameClashingHooks(documents);
        for (int i = 0; i < documents.size(); i++) {
            origins.put(ObjectKey.of(documents.get(i)), objects.objects().get(i));
        }
        return YamlWriter.writeAll(documents.stream());
    }

    private KustomizeBuild build(
            Tree tree, String folder, SpecOverlay overlay, @Nullable KustomizeBuild earlier, boolean found)
            throws IOException, RenderException {
        BuildSecrets secrets = new BuildSecrets(sops, RenderResult.EMPTY, overlay.options());
        return withDerived(
                build(tree, folder, overlay, earlier, found, secrets),
                secrets,
                () -> build(tree, folder, overlay, null, found, secrets.withDecoys()));
    }

    private KustomizeBuild build(
            Tree tree,
            String folder,
            SpecOverlay overlay,
            @Nullable KustomizeBuild earlier,
            boolean found,
            BuildSecrets secrets)
            throws IOException, RenderException {
        ConfinedTree revision = new ConfinedTree(tree);
        RenderSource.Kustomization source = RenderSource.Kustomization.in(revision, folder)
                .orElseThrow(() ->
                        RenderException.retryable(ConfinedTree.displayPath(folder) + " changed while it was read"));
        try (Workspace workspace = workspace(RenderResult.EMPTY)) {
            BuildStaging staging = new BuildStaging(tools, secrets, revision, workspace);
            ObjectNode kustomization = staging.read(source);
            if (found && Json.text(kustomization, "kind").equals("Component")) {
                String notice = folder + ": skipped, because a Component is built only by what includes it";
                return staging.finish(new RenderResult(List.of(), List.of(notice)), MatchCheck.Result.NONE);
            }
            BuildStaging.Location location = staging.location(source);
            staging.gather(location, kustomization);
            RenderResult built = run(staging, location, kustomization, overlay, Map.of(), earlier);
            return finish(staging, location, built, secrets, earlier);
        }
    }

    private Workspace workspace(RenderResult given) throws IOException, RenderException {
        return sops.decryption().hasKeys()
                        || !given.secrets().isEmpty()
                        || !given.derived().isEmpty()
                ? Workspace.inMemory()
                : new Workspace(tools.scratch());
    }

    /** Returns the objects of the build, with a notice for each that is marked as local config. */
    private static RenderResult run(
            BuildStaging staging,
            BuildStaging.Location location,
            ObjectNode kustomization,
            SpecOverlay overlay,
            Map<ObjectKey, RenderedObject> origins,
            @Nullable KustomizeBuild earlier)
            throws IOException, RenderException {
        staging.objects().addAll(origins.keySet());
        overlay.addTo(kustomization, staging, location);
        if (staging.mentionsLocalConfig()) {
            SpecOverlay.list(kustomization, "transformers")
                    .add(staging.attach(location, location.label(), LocalConfig.transformer()));
        }
        staging.add(location, kustomization);
        Map<ObjectKey, RenderedObject> before = byKey(earlier == null ? RenderResult.EMPTY : earlier.rendering());
        List<RenderedObject> objects = new ArrayList<>();
        List<String> notices = new ArrayList<>();
        ObjectCounter counter = new ObjectCounter();
        ManifestFile.each("the output of " + location.label(), staging.run(location), printed -> {
            JsonNode document = printed.value();
            RenderedObject original = origins.get(ObjectKey.of(document));
            TemporaryNames.restore(document);
            staging.matches().printed(document);
            if (LocalConfig.wasRenamed(document)) {
                notices.add(LocalConfig.notice(
                        original == null ? location.label() : original.origin(), ObjectKey.of(document)));
                return;
            }
            Manifest manifest = ManifestFile.single(document, location.label());
            RenderedObject same = before.get(manifest.key());
            Manifest kept = same != null && same.manifest().equals(manifest) ? same.manifest() : manifest;
            objects.add(
                    counter.add(original == null ? new RenderedObject(kept, location.label()) : original.with(kept)));
        });
        return new RenderResult(objects, notices);
    }

    /** Skips the match check for the build with decoys, which is only used for comparison. */
    private static KustomizeBuild finish(
            BuildStaging staging,
            BuildStaging.Location location,
            RenderResult built,
            BuildSecrets secrets,
            @Nullable KustomizeBuild earlier)
            throws IOException {
        MatchCheck.Result known = earlier == null ? MatchCheck.Result.NONE : earlier.matches();
        return staging.finish(
                built, secrets.usesDecoys() ? known : staging.matches().run(staging, location, known));
    }

    private static Map<ObjectKey, RenderedObject> byKey(RenderResult rendering) {
        Map<ObjectKey, RenderedObject> objects = new HashMap<>();
        rendering.objects().forEach(object -> objects.put(object.manifest().key(), object));
        return objects;
    }
}
