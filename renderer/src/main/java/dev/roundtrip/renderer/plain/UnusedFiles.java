package dev.roundtrip.renderer.plain;

import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.files.ConfinedTree;
import dev.roundtrip.renderer.files.FileKinds;
import dev.roundtrip.renderer.files.RenderSource;
import dev.roundtrip.renderer.files.SourceIgnore;
import dev.roundtrip.renderer.kustomize.KustomizeBuild;
import dev.roundtrip.renderer.model.RenderException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Reports manifests that are not deployed, although they lie beside a kustomization or beside a remote chart's values.
 * It looks at a limited number of files, reads each only when it has changed, and never fails a render.
 */
public final class UnusedFiles {
    private static final int MOST_FILES = 200;
    private static final int MOST_FOLDERS = 50;

    /** By the files' ids. */
    private Map<String, Boolean> holdsManifests = Map.of();

    /** @param builds by the folders of their kustomizations */
    public List<String> besideKustomizations(Tree tree, Map<String, KustomizeBuild> builds) {
        Set<String> used = builds.values().stream()
                .flatMap(build -> build.inputs().answers().keySet().stream())
                .collect(Collectors.toSet());
        ConfinedTree revision = new ConfinedTree(tree).untracked();
        List<Tree.Entry> files = new ArrayList<>();
        try {
            for (String folder : builds.keySet().stream().sorted().toList()) {
                files.addAll(children(revision, folder, entry -> isCandidate(entry) && !used.contains(entry.path())));
            }
        } catch (IOException | RenderException _) {
            // Report the files that were found before the error.
        }
        return notices(revision, files, "its kustomization does not name it. Add it to resources");
    }

    /** The repository's root holds other apps, so its subfolders are not searched. */
    public List<String> besideValues(Tree tree, String path, Collection<String> components) {
        ConfinedTree revision = new ConfinedTree(tree).untracked();
        List<Tree.Entry> files = new ArrayList<>();
        Deque<String> folders = new ArrayDeque<>(List.of(path));
        try {
            List<Tree.Entry> used = new ArrayList<>();
            for (String component : components) {
                revision.resolve(path, component, component).ifPresent(used::add);
            }
            for (int i = 0; i < MOST_FOLDERS && !folders.isEmpty(); i++) {
                String folder = folders.removeFirst();
                if (used.stream().noneMatch(component -> component.path().equals(folder))) {
                    search(revision, folder, files, folders);
                }
            }
        } catch (IOException | RenderException _) {
            // Report the files that were found before the error.
        }
        return notices(
                revision, files, "helm.chart is set, and only that chart is deployed. Give it a GitSync of its own");
    }

    private static void search(ConfinedTree revision, String folder, List<Tree.Entry> files, Deque<String> folders)
            throws IOException, RenderException {
        List<Tree.Entry> entries =
                children(revision, folder, entry -> !entry.name().startsWith("."));
        List<Tree.Entry> roots = entries.stream().filter(UnusedFiles::isRoot).toList();
        files.addAll(roots);
        for (Tree.Entry entry : entries) {
            if (isCandidate(entry) && !isRoot(entry)) {
                files.add(entry);
            } else if (entry.type() == Tree.Type.FOLDER && roots.isEmpty() && !folder.isEmpty()) {
                folders.add(entry.path());
            }
        }
    }

    /** The {@code wanted} entries of a folder that no {@code .sourceignore} lists. */
    private static List<Tree.Entry> children(ConfinedTree revision, String folder, Predicate<Tree.Entry> wanted)
            throws IOException, RenderException {
        Tree.Entry entry = revision.resolve("", folder, folder).orElse(null);
        List<Tree.Entry> found = entry == null
                ? List.of()
                : revision.list(entry).stream().filter(wanted).toList();
        if (found.isEmpty()) {
            return found;
        }
        SourceIgnore rules = SourceIgnore.above(revision, folder).entering(revision, folder);
        return found.stream()
                .filter(child -> !rules.ignores(child.path(), child.type() == Tree.Type.FOLDER))
                .toList();
    }

    private static boolean isCandidate(Tree.Entry entry) {
        return entry.type() == Tree.Type.FILE
                && FileKinds.isManifestName(entry.name())
                && !entry.name().startsWith(".");
    }

    /** Whether the file makes its folder a chart or a kustomization. */
    private static boolean isRoot(Tree.Entry file) {
        return file.name().equals("Chart.yaml") || RenderSource.Kustomization.NAMES.contains(file.name());
    }

    private List<String> notices(ConfinedTree revision, List<Tree.Entry> files, String cause) {
        Map<String, Boolean> known = new HashMap<>();
        List<String> notices = new ArrayList<>();
        for (Tree.Entry file : files.subList(0, Math.min(files.size(), MOST_FILES))) {
            Boolean earlier = holdsManifests.get(file.id());
            boolean holds = earlier == null ? FileKinds.holdsManifests(revision, file) : earlier;
            known.put(file.id(), holds);
            if (holds || isRoot(file)) {
                notices.add("%s: skipped, because %s, or list it in .sourceignore".formatted(file.path(), cause));
            }
        }
        holdsManifests = known;
        return notices;
    }
}
