package dev.roundtrip.renderer;

import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.YamlWriter;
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
final class Kustomize {
    private interface SecondBuild {
        Build run() throws IOException, RenderException;
    }

    private final RenderTools tools;
    private final Sops sops;

    Kustomize(RenderTools tools, Sops sops) {
        this.sops = sops;
        this.tools = tools;
    }

    /** As in Flux, {@code additions} are added to the kustomization itself, so they see names before its prefix. */
    Build build(Tree tree, String folder, Additions additions, @Nullable Build earlier)
            throws IOException, RenderException {
        return build(tree, folder, additions, earlier, false);
    }

    /** Builds a kustomization that was found under a plain folder, unless nothing that it read has changed. */
    Build subfolder(Tree tree, String folder, @Nullable Build earlier) throws IOException, RenderException {
        return earlier != null && earlier.inputs().holdIn(tree)
                ? earlier
                : build(tree, folder, Additions.NONE, earlier, true);
    }

    /** Applies {@code additions}, whose paths are relative to {@code folder}, to objects that are already rendered. */
    Build overlay(Tree tree, String folder, Rendering objects, Additions additions, @Nullable Build earlier)
            throws IOException, RenderException {
        BuildSecrets secrets = new BuildSecrets(sops, objects, additions.options());
        Build build = overlay(tree, folder, objects, additions, earlier, secrets);
        return withDerived(
                build,
                secrets,
                () -> overlay(tree, folder, StandInSecrets.of(objects), additions, null, secrets.standIns()));
    }

    private Build overlay(
            Tree tree,
            String folder,
            Rendering objects,
            Additions additions,
            @Nullable Build earlier,
            BuildSecrets secrets)
            throws IOException, RenderException {
        try (Workspace workspace = workspace(objects)) {
            Staging staging = new Staging(tools, secrets, new ConfinedTree(tree), workspace);
            Staging.Site site = staging.freshSite(Additions.LABEL, folder);
            Map<ObjectKey, Rendered> origins = new HashMap<>();
            long trees = objects.objects().stream()
                    .mapToLong(object -> object.manifest().treeSize())
                    .sum();
            byte[] yaml = Heap.spend(Additions.LABEL, 2 * trees, () -> asInput(objects, staging.standIns(), origins));
            ObjectNode kustomization = Json.object();
            kustomization.putArray("resources").add(staging.attach(site, Additions.LABEL, yaml));
            Rendering built = run(staging, site, kustomization, additions, origins, earlier);
            Set<Derived> derived = DerivedPlaces.relocated(objects.derived(), built.objects());
            Rendering overlaid = new Rendering(built.objects(), objects.notices(), objects.secrets(), derived);
            return finish(staging, site, overlaid.adding(built.notices(), List.of()), secrets, earlier);
        }
    }

    /** Marks what Kustomize made of secrets. Where that cannot be told from one build, it compares a second. */
    private static Build withDerived(Build build, BuildSecrets secrets, SecondBuild second) {
        Rendering real = build.rendering();
        Set<Derived> derived = new HashSet<>(DerivedPlaces.ofSecretNames(real.objects()));
        if (secrets.mayHaveSpread()) {
            try {
                derived.addAll(Differences.between(real, second.run().rendering(), secrets.spelled()));
            } catch (IOException | RenderException _) {
                derived.addAll(Differences.unspelled(real, secrets.spelled()));
            }
        }
        return build.with(real.deriving(DerivedPlaces.outsideSecretData(derived)));
    }

    /** Notes in {@code origins} which object each document is. */
    private static byte[] asInput(Rendering objects, StandInNames standIns, Map<ObjectKey, Rendered> origins) {
        List<JsonNode> documents = objects.objects().stream()
                .<JsonNode>map(object -> object.manifest().tree())
                .toList();
        standIns.nameNameless(documents);
        standIns.separateNamesakes(documents);
        for (int i = 0; i < documents.size(); i++) {
            origins.put(ObjectKey.of(documents.get(i)), objects.objects().get(i));
        }
        return YamlWriter.writeAll(documents.stream());
    }

    private Build build(Tree tree, String folder, Additions additions, @Nullable Build earlier, boolean found)
            throws IOException, RenderException {
        BuildSecrets secrets = new BuildSecrets(sops, Rendering.EMPTY, additions.options());
        return withDerived(
                build(tree, folder, additions, earlier, found, secrets),
                secrets,
                () -> build(tree, folder, additions, null, found, secrets.standIns()));
    }

    private Build build(
            Tree tree, String folder, Additions additions, @Nullable Build earlier, boolean found, BuildSecrets secrets)
            throws IOException, RenderException {
        ConfinedTree revision = new ConfinedTree(tree);
        Source.Kustomization source = Source.Kustomization.in(revision, folder)
                .orElseThrow(
                        () -> RenderException.retryable(ConfinedTree.shown(folder) + " changed while it was read"));
        try (Workspace workspace = workspace(Rendering.EMPTY)) {
            Staging staging = new Staging(tools, secrets, revision, workspace);
            ObjectNode kustomization = staging.read(source);
            if (found && Json.text(kustomization, "kind").equals("Component")) {
                String notice = folder + ": skipped, because a Component is built only by what includes it";
                return staging.finish(new Rendering(List.of(), List.of(notice)), MatchCheck.Result.NONE);
            }
            Staging.Site site = staging.site(source);
            staging.gather(site, kustomization);
            Rendering built = run(staging, site, kustomization, additions, Map.of(), earlier);
            return finish(staging, site, built, secrets, earlier);
        }
    }

    private Workspace workspace(Rendering given) throws IOException, RenderException {
        return sops.decryption().hasKeys()
                        || !given.secrets().isEmpty()
                        || !given.derived().isEmpty()
                ? Workspace.inMemory(ProgramMemory.SHARED)
                : new Workspace(tools.scratch());
    }

    /** The objects of the build, and the notices for those that are not for the cluster. */
    private static Rendering run(
            Staging staging,
            Staging.Site site,
            ObjectNode kustomization,
            Additions additions,
            Map<ObjectKey, Rendered> origins,
            @Nullable Build earlier)
            throws IOException, RenderException {
        staging.objects().addAll(origins.keySet());
        additions.addTo(kustomization, staging, site);
        if (staging.mentionsLocalConfig()) {
            Additions.list(kustomization, "transformers")
                    .add(staging.attach(site, site.label(), LocalConfig.transformer()));
        }
        staging.add(site, kustomization);
        Map<ObjectKey, Rendered> before = byKey(earlier == null ? Rendering.EMPTY : earlier.rendering());
        List<Rendered> objects = new ArrayList<>();
        List<String> notices = new ArrayList<>();
        Tally tally = new Tally();
        ManifestFile.each("the output of " + site.label(), staging.run(site), printed -> {
            JsonNode document = printed.value();
            Rendered original = origins.get(ObjectKey.of(document));
            StandInNames.restore(document);
            staging.matches().printed(document);
            if (LocalConfig.wasRenamed(document)) {
                notices.add(LocalConfig.notice(
                        original == null ? site.label() : original.origin(), ObjectKey.of(document)));
                return;
            }
            Manifest manifest = ManifestFile.single(document, site.label());
            Rendered same = before.get(manifest.key());
            Manifest kept = same != null && same.manifest().equals(manifest) ? same.manifest() : manifest;
            objects.add(tally.add(original == null ? new Rendered(kept, site.label()) : original.with(kept)));
        });
        return new Rendering(objects, notices);
    }

    /** The build with other secret values is only compared, so its entries are not checked. */
    private static Build finish(
            Staging staging, Staging.Site site, Rendering built, BuildSecrets secrets, @Nullable Build earlier)
            throws IOException {
        MatchCheck.Result known = earlier == null ? MatchCheck.Result.NONE : earlier.matches();
        return staging.finish(
                built, secrets.givesStandIns() ? known : staging.matches().run(staging, site, known));
    }

    private static Map<ObjectKey, Rendered> byKey(Rendering rendering) {
        Map<ObjectKey, Rendered> objects = new HashMap<>();
        rendering.objects().forEach(object -> objects.put(object.manifest().key(), object));
        return objects;
    }
}
