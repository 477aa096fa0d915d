package dev.roundtrip.renderer.helm;

import dev.roundtrip.renderer.chart.ChartFiles;
import dev.roundtrip.renderer.files.ConfinedTree;
import dev.roundtrip.renderer.files.FileKinds;
import dev.roundtrip.renderer.files.LfsPointer;
import dev.roundtrip.renderer.files.RenderSource;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Checks a chart for files that Helm would ignore, and for Git LFS pointers that it would take for content. */
final class ChartExtras {
    /** What Helm itself reads, in a chart or a subchart. */
    private static final Pattern READ_BY_HELM = Pattern.compile(
            "(?:charts/[^/]++/){0,50}"
                    + "(?:templates/.*|crds/.*\\.(?:ya?ml|json)|Chart\\.(?:yaml|lock)|requirements\\.(?:yaml|lock)|values\\.(?:yaml|schema\\.json))");

    /** Folders in which manifests are either rendered or known not to be part of the release. */
    private static final Set<String> USUAL_FOLDERS =
            Set.of("templates", "crds", "charts", "ci", "test", "tests", "docs", "examples");

    private static final int MOST_FILES = 200;

    private final ChartFiles chart;
    private final List<LfsPointer> pointers = new ArrayList<>();

    /** @throws RenderException if a file that Helm needs is a Git LFS pointer */
    ChartExtras(ChartFiles chart) throws RenderException {
        this.chart = chart;
        for (var file : chart.files().entrySet()) {
            Optional<LfsPointer> pointer = LfsPointer.in(chart.displayPath(file.getKey()), file.getValue());
            if (pointer.isPresent() && READ_BY_HELM.matcher(file.getKey()).matches()) {
                throw pointer.get().failure();
            }
            pointer.ifPresent(pointers::add);
        }
    }

    /**
     * Notices for the remaining pointers. A template may have read one and printed only a value computed from it.
     *
     * @throws RenderException if one was copied into {@code objects}
     */
    List<String> pointers(List<RenderedObject> objects) throws RenderException {
        List<String> notices = new ArrayList<>();
        for (LfsPointer pointer : pointers) {
            if (notices.size() < MOST_FILES && objects.stream().anyMatch(pointer::isIn)) {
                throw pointer.failure();
            }
            notices.add(pointer.file() + ": this is a Git LFS pointer, so a template that reads it does not get its"
                    + " content. Commit the file itself, or list it in .helmignore");
        }
        return notices;
    }

    /** Notices for a kustomization beside Chart.yaml, and for manifests that no template reads. */
    List<String> unused() {
        List<String> notices = new ArrayList<>();
        RenderSource.Kustomization.NAMES.stream()
                .filter(name -> chart.files().containsKey(name))
                .forEach(name ->
                        notices.add(chart.displayPath(name) + ": skipped, because Chart.yaml makes this folder a"
                                + " chart. Move its patches to spec.kustomize, or list it in .helmignore"));
        String readers = chart.templates().stream()
                .filter(template -> template.startsWith("templates/"))
                .map(chart::text)
                .filter(text -> text.contains("Files"))
                .collect(Collectors.joining("\n"));
        chart.files().entrySet().stream()
                .filter(file -> isStray(file.getKey(), readers))
                .limit(MOST_FILES)
                .filter(file -> FileKinds.holdsManifests(file.getKey(), file.getValue()))
                .forEach(file ->
                        notices.add(chart.displayPath(file.getKey()) + ": skipped, because a chart's manifests belong"
                                + " in templates/ or crds/. Move it there, or list it in .helmignore"));
        return notices;
    }

    /** @param readers the text of the templates that use {@code .Files} */
    private boolean isStray(String path, String readers) {
        String top = path.split("/", 2)[0];
        String folder = ConfinedTree.parent(path);
        // A subfolder with a kustomization may be one of spec.kustomize.components.
        return FileKinds.isManifestName(path)
                && !top.startsWith(".")
                && !top.startsWith("values")
                && !USUAL_FOLDERS.contains(top)
                && !readers.contains(top)
                && !(folder.isEmpty() && readers.contains("Glob \"*"))
                && (folder.isEmpty()
                        || RenderSource.Kustomization.NAMES.stream()
                                .noneMatch(name -> chart.files().containsKey(folder + "/" + name)));
    }
}
