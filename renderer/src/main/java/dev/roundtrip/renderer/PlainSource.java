package dev.roundtrip.renderer;

import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Renders a plain file or folder, with the kustomizations in its subfolders. */
final class PlainSource {
    private final Kustomize kustomize;
    private final Sops sops;
    private @Nullable Scan scan;
    private Map<String, Build> builds = Map.of();
    private Rendering rendering = Rendering.EMPTY;
    private @Nullable Scan rendered;

    PlainSource(Kustomize kustomize, Sops sops) {
        this.sops = sops;
        this.kustomize = kustomize;
    }

    Rendering render(Tree tree, Tree.Entry entry) throws IOException, RenderException {
        ConfinedTree revision = new ConfinedTree(tree);
        Scan found = new FolderScanner(revision, sops).scan(entry, scan);
        scan = found;
        if (found.equals(rendered) && builds.isEmpty()) {
            return rendering;
        }
        List<Scan> places = new ArrayList<>();
        found.forEach(places::add);
        Map<String, Build> current = new HashMap<>();
        Tally tally = new Tally();
        for (Scan place : places) {
            if (place instanceof Scan.Kustomized(String folder) && !current.containsKey(folder)) {
                revision.requireTime(folder);
                Build build = kustomize.subfolder(tree, folder, builds.get(folder));
                tally.addAll(build.rendering().objects());
                current.put(folder, build);
            }
        }
        builds = current;
        rendering = assemble(places);
        rendered = found;
        return rendering;
    }

    private Rendering assemble(List<Scan> places) {
        List<Rendered> objects = new ArrayList<>();
        Set<String> notices = new LinkedHashSet<>();
        for (Scan place : places) {
            switch (place) {
                case Scan.File file -> add(file.entry().path(), file.content(), objects, notices);
                case Scan.Kustomized(String folder) ->
                    add(folder, Objects.requireNonNull(builds.get(folder)).rendering(), objects, notices);
                case Scan.Skipped(String notice) -> notices.add(notice);
                case Scan.Folder _ -> {}
            }
        }
        Set<String> secrets = new HashSet<>();
        builds.values().forEach(build -> secrets.addAll(build.rendering().secrets()));
        for (Scan place : places) {
            if (place instanceof Scan.File file) {
                secrets.addAll(file.content().secrets());
            }
        }
        return new Rendering(objects, List.copyOf(notices), secrets);
    }

    /**
     * Where a kustomization includes {@code path}, its version of an object wins. Objects that it renames still count,
     * since a base may well be deployed beside its variant, and leaving them out would prune them.
     */
    private void add(String path, Rendering content, List<Rendered> objects, Set<String> notices) {
        Set<ObjectKey> superseded = new HashSet<>();
        for (Build build : builds.values()) {
            if (build.patches().contains(path) && !build.resources().contains(path)) {
                notices.add(path + ": skipped, because a kustomization uses it as a patch or a setting");
                return;
            }
            if (build.resources().contains(path)) {
                build.rendering()
                        .objects()
                        .forEach(object -> superseded.add(object.manifest().key()));
            }
        }
        notices.addAll(content.notices());
        for (Rendered object : content.objects()) {
            if (!superseded.contains(object.manifest().key())) {
                objects.add(object);
                if (!superseded.isEmpty()) {
                    notices.add(path + ": rendered by itself as well as through a kustomization."
                            + " If it is only a base, list it in .sourceignore");
                }
            }
        }
    }
}
