package dev.roundtrip.renderer.chart;

import dev.roundtrip.renderer.files.Wildcard;
import dev.roundtrip.renderer.manifest.TextFiles;
import dev.roundtrip.renderer.model.RenderException;
import java.util.ArrayList;
import java.util.List;

/** The rules of a {@code .helmignore}. Helm's syntax differs from Git's, above all in what {@code !} means. */
public final class HelmIgnore {
    private record Rule(List<Wildcard> steps, boolean anchored, boolean foldersOnly, boolean negated) {
        boolean ignores(String path, boolean folder) {
            List<String> all = List.of(path.split("/", -1));
            List<String> names = anchored ? all : List.of(all.getLast());
            boolean matches = names.size() == steps.size() && (folder || !foldersOnly);
            for (int i = 0; matches && i < names.size(); i++) {
                matches = steps.get(i).matches(names.get(i));
            }
            return matches != negated;
        }
    }

    private final List<Rule> rules = new ArrayList<>();

    public HelmIgnore(String file, byte[] content) throws RenderException {
        for (String written :
                (TextFiles.decode(content) + "\ntemplates/.?*").lines().toList()) {
            String line = written.strip();
            if (line.isEmpty() || line.startsWith("#")) {
                continue;
            }
            if (line.contains("**")) {
                throw new RenderException(file + ": Helm does not support ** in a pattern. Name the folder instead");
            }
            String pattern = line.replaceFirst("^!", "").replaceFirst("/$", "");
            List<Wildcard> steps = List.of(pattern.replaceFirst("^/", "").split("/", -1)).stream()
                    .map(Wildcard::new)
                    .toList();
            rules.add(new Rule(steps, pattern.contains("/"), line.endsWith("/"), line.startsWith("!")));
        }
    }

    /** @param path relative to the chart's folder */
    public boolean ignores(String path, boolean folder) {
        return rules.stream().anyMatch(rule -> rule.ignores(path, folder));
    }
}
