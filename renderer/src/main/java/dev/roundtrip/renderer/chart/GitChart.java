package dev.roundtrip.renderer.chart;

import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.files.ConfinedTree;
import dev.roundtrip.renderer.model.RenderException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Reads a chart from Git with its {@code file://} dependencies, and lists those that must be downloaded. */
public final class GitChart {
    private static final String FILE_URL = "file://";
    private static final int MAX_DEPTH = 100;

    private final ConfinedTree revision;
    private final ChartFiles files;
    private final List<ChartDependency> downloads = new ArrayList<>();
    private final Set<String> openCharts = new HashSet<>();
    private final Set<String> openFolders = new HashSet<>();
    private int folders;

    private GitChart(ConfinedTree revision, String folder) {
        this.revision = revision;
        this.files = new ChartFiles(folder);
    }

    public static GitChart read(ConfinedTree revision, Tree.Entry folder) throws IOException, RenderException {
        GitChart chart = new GitChart(revision, folder.path());
        chart.add(folder, "");
        return chart;
    }

    public ChartFiles files() {
        return files;
    }

    public List<ChartDependency> downloads() {
        return downloads;
    }

    private void add(Tree.Entry folder, String prefix) throws IOException, RenderException {
        if (!openCharts.add(folder.path())) {
            throw new RenderException(ConfinedTree.child(folder.path(), "Chart.yaml")
                    + ": the chart depends on itself through file:// dependencies. Remove one");
        }
        Optional<Tree.Entry> rules = revision.file(folder.path(), ".helmignore");
        HelmIgnore ignore = new HelmIgnore(
                ConfinedTree.child(folder.path(), ".helmignore"),
                rules.isPresent() ? revision.read(rules.get()) : new byte[0]);
        walk(folder, prefix, "", ignore);
        if (!files.files().containsKey(prefix + "Chart.yaml")) {
            throw new RenderException(
                    ConfinedTree.child(folder.path(), ".helmignore") + " leaves out Chart.yaml. Correct it");
        }
        resolve(folder, prefix);
        openCharts.remove(folder.path());
    }

    private void walk(Tree.Entry folder, String prefix, String inChart, HelmIgnore ignore)
            throws IOException, RenderException {
        if (!openFolders.add(folder.path()) || openFolders.size() > MAX_DEPTH || ++folders > ChartFiles.MAX_FILES) {
            throw new RenderException(ConfinedTree.displayPath(folder.path())
                    + ": the chart's links form a loop, or it has too many folders. List them in .helmignore");
        }
        for (Tree.Entry entry : revision.list(folder)) {
            String path = ConfinedTree.child(inChart, entry.name());
            if (ignore.ignores(path, entry.type() != Tree.Type.FILE)
                    && (entry.type() != Tree.Type.LINK || ignore.ignores(path, false))) {
                continue;
            }
            Tree.Entry target =
                    entry.type() == Tree.Type.FILE || entry.type() == Tree.Type.FOLDER ? entry : follow(entry);
            if (ignore.ignores(path, target.type() == Tree.Type.FOLDER)) {
                continue;
            }
            if (target.type() == Tree.Type.FOLDER) {
                walk(target, prefix, path, ignore);
            } else {
                files.add(prefix + path, revision.readAsStored(target));
            }
        }
        openFolders.remove(folder.path());
    }

    private Tree.Entry follow(Tree.Entry link) throws IOException, RenderException {
        if (link.type() == Tree.Type.SUBMODULE) {
            throw new RenderException(link.path() + " is a submodule, for which .gitmodules gives no URL."
                    + " Add it there, or list it in .helmignore");
        }
        String subject = "the link " + link.path();
        return revision.resolve("", link.path(), subject)
                .orElseThrow(() -> new RenderException(
                        subject + " points to nothing. Fix or remove it, or list it in .helmignore"));
    }

    /** Resolves the dependencies. A subchart in {@code charts/} is used unless its version is outside their ranges. */
    private void resolve(Tree.Entry folder, String prefix) throws IOException, RenderException {
        Set<String> used = new HashSet<>();
        Set<String> outdated = new HashSet<>();
        for (ChartDependency dependency : ChartDependency.of(files, prefix)) {
            boolean present = false;
            for (String subchart : files.subchartsOf(prefix)) {
                JsonNode metadata = files.yaml(subchart + "Chart.yaml");
                if (metadata.path("name").asString("").equals(dependency.name())) {
                    boolean fits = dependency.repository().isEmpty()
                            || dependency.admits(metadata.path("version").asString(""));
                    (fits ? used : outdated).add(subchart);
                    present |= fits;
                }
            }
            if (present) {
                continue;
            }
            if (dependency.repository().startsWith(FILE_URL)) {
                addLocal(folder, dependency);
            } else if (dependency.repository().contains("://")) {
                downloads.add(dependency);
            } else {
                throw new RenderException(
                        dependency.subject() + " is missing from charts/, and its repository is no URL."
                                + " Commit it there, or give an https://, oci:// or file:// repository");
            }
        }
        outdated.removeAll(used);
        outdated.forEach(files::remove);
    }

    private void addLocal(Tree.Entry folder, ChartDependency dependency) throws IOException, RenderException {
        String subject = dependency.subject() + " at " + dependency.repository();
        Optional<Tree.Entry> found =
                revision.resolve(folder.path(), dependency.repository().substring(FILE_URL.length()), subject);
        if (found.isEmpty() || revision.file(found.get().path(), "Chart.yaml").isEmpty()) {
            throw new RenderException(
                    subject + " is missing: there is no Chart.yaml. Correct the path, or commit the chart");
        }
        String prefix = "%scharts/%s.local-%d/"
                .formatted(
                        dependency.chart(),
                        dependency.name(),
                        files.subchartsOf(dependency.chart()).size());
        add(found.get(), prefix);
        JsonNode metadata = files.yaml(prefix + "Chart.yaml");
        String name = metadata.path("name").asString("");
        String version = metadata.path("version").asString("");
        if (!name.equals(dependency.name()) || !dependency.admits(version)) {
            throw new RenderException("%s should be %s %s, but is %s %s. Make them agree"
                    .formatted(subject, dependency.name(), dependency.range(), name, version));
        }
    }
}
