package dev.roundtrip.renderer;

import dev.roundtrip.git.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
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

    /** Adds what the last render depended on. */
    void addInputsTo(InputFiles inputs) {
        if (scan != null) {
            inputs.add(scan);
        }
        builds.values().forEach(inputs::add);
    }

    /** The kustomizations of the last render by their folders, without the Components, which are not built. */
    Map<String, Build> builds() {
        Map<String, Build> built = new HashMap<>(builds);
        built.values().removeIf(build -> build.resources().isEmpty());
        return built;
    }

    private Rendering assemble(List<Scan> places) {
        Map<String, String> reasons = reasonsToSkip();
        List<Rendered> objects = new ArrayList<>();
        Set<String> notices = new LinkedHashSet<>();
        Set<String> secrets = new HashSet<>();
        Set<Derived> derived = new HashSet<>();
        BiConsumer<String, Rendering> add = (path, content) -> {
            secrets.addAll(content.secrets());
            if (reasons.containsKey(path)) {
                notices.add(path + ": skipped, because " + reasons.get(path));
            } else {
                objects.addAll(content.objects());
                notices.addAll(content.notices());
                derived.addAll(content.derived());
            }
        };
        for (Scan place : places) {
            switch (place) {
                case Scan.File file -> add.accept(file.entry().path(), file.content());
                case Scan.Kustomized(String folder) ->
                    add.accept(
                            folder, Objects.requireNonNull(builds.get(folder)).rendering());
                case Scan.Skipped(String notice) -> notices.add(notice);
                case Scan.Unread(String notice) -> notices.add(notice);
                case Scan.Folder _ -> {}
            }
        }
        return new Rendering(objects, List.copyOf(notices), secrets, derived);
    }

    /** By path. What a kustomization includes is deployed through that one, and not beside it. */
    private Map<String, String> reasonsToSkip() {
        Map<String, String> reasons = new HashMap<>();
        new TreeMap<>(builds).forEach((folder, build) -> {
            build.resources()
                    .forEach(path -> reasons.putIfAbsent(
                            path, "the kustomization in %s includes it".formatted(ConfinedTree.shown(folder))));
            build.patches()
                    .forEach(path -> reasons.putIfAbsent(path, "a kustomization uses it as a patch or a setting"));
        });
        return reasons;
    }
}
