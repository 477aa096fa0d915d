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

/** Builds kustomizations. An object that equals one of the {@code earlier} build keeps that one's instance. */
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

    /** As in Flux, {@code additions} are added to the kustomization itself, so they see names before its prefix. */
    public KustomizeBuild build(Tree tree, String folder, SpecOverlay additions, @Nullable KustomizeBuild earlier)
            throws IOException, RenderException {
        return build(tree, folder, additions, earlier, false);
    }

    /** Builds a kustomization that was found under a plain folder, unless nothing that it read has changed. */
    public KustomizeBuild subfolder(Tree tree, String folder, @Nullable KustomizeBuild earlier)
            throws IOException, RenderException {
        return earlier != null && earlier.inputs().areUnchangedIn(tree)
                ? earlier
                : build(tree, folder, SpecOverlay.NONE, earlier, true);
    }

    /** Applies {@code additions}, whose paths are relative to {@code folder}, to objects that are already rendered. */
    public KustomizeBuild overlay(
            Tree tree, String folder, RenderResult objects, SpecOverlay additions, @Nullable KustomizeBuild earlier)
            throws IOException, RenderException {
        BuildSecrets secrets = new BuildSecrets(sops, objects, additions.options());
        KustomizeBuild build = overlay(tree, folder, objects, additions, earlier, secrets);
        return withDerived(
                build,
                secrets,
                () -> overlay(tree, folder, DecoySecrets.of(objects), additions, null, secrets.withDecoys()));
    }

    private KustomizeBuild overlay(
            Tree tree,
            String folder,
            RenderResult objects,
            SpecOverlay additions,
            @Nullable KustomizeBuild earlier,
            BuildSecrets secrets)
            throws IOException, RenderException {
        try (Workspace workspace = workspace(objects)) {
            BuildStaging staging = new BuildStaging(tools, secrets, new ConfinedTree(tree), workspace);
            BuildStaging.Location site = staging.freshSite(SpecOverlay.LABEL, folder);
            Map<ObjectKey, RenderedObject> origins = new HashMap<>();
            long trees = objects.objects().stream()
                    .mapToLong(object -> object.manifest().treeSize())
                    .sum();
            byte[] yaml = MemoryBudget.borrow(
                    SpecOverlay.LABEL, 2 * trees, () -> asInput(objects, staging.temporaryNames(), origins));
            ObjectNode kustomization = Json.object();
            kustomization.putArray("resources").add(staging.attach(site, SpecOverlay.LABEL, yaml));
            RenderResult built = run(staging, site, kustomization, additions, origins, earlier);
            Set<DerivedValue> derived = DerivedValues.relocated(objects.derived(), built.objects());
            RenderResult overlaid = new RenderResult(built.objects(), objects.notices(), objects.secrets(), derived);
            return finish(staging, site, overlaid.withAdded(built.notices(), List.of()), secrets, earlier);
        }
    }

    /** Marks what Kustomize made of secrets. Where that cannot be told from one build, it compares a second. */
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

    /** Notes in {@code origins} which object each document is. */
    private static byte[] asInput(
            RenderResult objects, TemporaryNames standIns, Map<ObjectKey, RenderedObject> origins) {
        List<JsonNode> documents = objects.objects().stream()
                .<JsonNode>map(object -> object.manifest().tree())
                .toList();
        standIns.nameNameless(documents);
        standIns.renameClashingHooks(documents);
        for (int i = 0; i < documents.size(); i++) {
            origins.put(ObjectKey.of(documents.get(i)), objects.objects().get(i));
        }
        return YamlWriter.writeAll(documents.stream());
    }

    private KustomizeBuild build(
            Tree tree, String folder, SpecOverlay additions, @Nullable KustomizeBuild earlier, boolean found)
            throws IOException, RenderException {
        BuildSecrets secrets = new BuildSecrets(sops, RenderResult.EMPTY, additions.options());
        return withDerived(
                build(tree, folder, additions, earlier, found, secrets),
                secrets,
                () -> build(tree, folder, additions, null, found, secrets.withDecoys()));
    }

    private KustomizeBuild build(
            Tree tree,
            String folder,
            SpecOverlay additions,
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
            BuildStaging.Location site = staging.site(source);
            staging.gather(site, kustomization);
            RenderResult built = run(staging, site, kustomization, additions, Map.of(), earlier);
            return finish(staging, site, built, secrets, earlier);
        }
    }

    private Workspace workspace(RenderResult given) throws IOException, RenderException {
        return sops.decryption().hasKeys()
                        || !given.secrets().isEmpty()
                        || !given.derived().isEmpty()
                ? Workspace.inMemory()
                : new Workspace(tools.scratch());
    }

    /** The objects of the build, and the notices for those that are not for the cluster. */
    private static RenderResult run(
            BuildStaging staging,
            BuildStaging.Location site,
            ObjectNode kustomization,
            SpecOverlay additions,
            Map<ObjectKey, RenderedObject> origins,
            @Nullable KustomizeBuild earlier)
            throws IOException, RenderException {
        staging.objects().addAll(origins.keySet());
        additions.addTo(kustomization, staging, site);
        if (staging.mentionsLocalConfig()) {
            SpecOverlay.list(kustomization, "transformers")
                    .add(staging.attach(site, site.label(), LocalConfig.transformer()));
        }
        staging.add(site, kustomization);
        Map<ObjectKey, RenderedObject> before = byKey(earlier == null ? RenderResult.EMPTY : earlier.rendering());
        List<RenderedObject> objects = new ArrayList<>();
        List<String> notices = new ArrayList<>();
        ObjectCounter tally = new ObjectCounter();
        ManifestFile.each("the output of " + site.label(), staging.run(site), printed -> {
            JsonNode document = printed.value();
            RenderedObject original = origins.get(ObjectKey.of(document));
            TemporaryNames.restore(document);
            staging.matches().printed(document);
            if (LocalConfig.wasRenamed(document)) {
                notices.add(LocalConfig.notice(
                        original == null ? site.label() : original.origin(), ObjectKey.of(document)));
                return;
            }
            Manifest manifest = ManifestFile.single(document, site.label());
            RenderedObject same = before.get(manifest.key());
            Manifest kept = same != null && same.manifest().equals(manifest) ? same.manifest() : manifest;
            objects.add(tally.add(original == null ? new RenderedObject(kept, site.label()) : original.with(kept)));
        });
        return new RenderResult(objects, notices);
    }

    /** The build with other secret values is only compared, so its entries are not checked. */
    private static KustomizeBuild finish(
            BuildStaging staging,
            BuildStaging.Location site,
            RenderResult built,
            BuildSecrets secrets,
            @Nullable KustomizeBuild earlier)
            throws IOException {
        MatchCheck.Result known = earlier == null ? MatchCheck.Result.NONE : earlier.matches();
        return staging.finish(
                built, secrets.usesDecoys() ? known : staging.matches().run(staging, site, known));
    }

    private static Map<ObjectKey, RenderedObject> byKey(RenderResult rendering) {
        Map<ObjectKey, RenderedObject> objects = new HashMap<>();
        rendering.objects().forEach(object -> objects.put(object.manifest().key(), object));
        return objects;
    }
}
