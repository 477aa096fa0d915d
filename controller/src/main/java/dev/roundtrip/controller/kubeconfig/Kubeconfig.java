package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The content of one kubeconfig, or of several merged. It is only data: nothing here reads a file or runs a program. */
public final class Kubeconfig {
    static final Kubeconfig EMPTY = new Kubeconfig("", Map.of(), Map.of(), Map.of());

    /** @param user null if the context names one that does not exist */
    record Context(
            String name,
            KubeconfigEntry cluster,
            String userName,
            @Nullable KubeconfigEntry user) {}

    private final String current;
    private final Map<String, KubeconfigEntry> clusters;
    private final Map<String, KubeconfigEntry> users;
    private final Map<String, KubeconfigEntry> contexts;

    private Kubeconfig(
            String current,
            Map<String, KubeconfigEntry> clusters,
            Map<String, KubeconfigEntry> users,
            Map<String, KubeconfigEntry> contexts) {
        this.current = current;
        this.clusters = clusters;
        this.users = users;
        this.contexts = contexts;
    }

    /** Like kubectl, it reads only the first document. */
    static Kubeconfig parse(Path file, byte[] bytes) {
        List<YamlReader.Document> documents;
        try {
            documents = YamlReader.documents(file.toString(), bytes);
        } catch (YamlException e) {
            throw new KubeconfigException("the kubeconfig is broken: " + e.getMessage());
        }
        JsonNode tree =
                documents.isEmpty() ? Json.object() : documents.getFirst().value();
        KubeconfigEntry root = new KubeconfigEntry(
                "the kubeconfig " + file, file.toAbsolutePath().resolveSibling("."), tree);
        if (!tree.isObject() || !List.of("", "Config").contains(root.text("kind"))) {
            throw new KubeconfigException(file + " is not a kubeconfig. Name a file with kind: Config");
        }
        return new Kubeconfig(
                root.text("current-context"), named(root, "cluster"), named(root, "user"), named(root, "context"));
    }

    private static Map<String, KubeconfigEntry> named(KubeconfigEntry root, String kind) {
        Map<String, KubeconfigEntry> entries = new LinkedHashMap<>();
        for (KubeconfigEntry item : root.parts(kind + "s")) {
            String name = item.text("name");
            String title = "the " + kind + " " + name + " of " + root.title();
            if (entries.put(
                            name,
                            new KubeconfigEntry(
                                    title, root.folder(), item.part(kind).fields()))
                    != null) {
                throw root.problem("two " + kind + "s are named " + name + ". Rename or remove one");
            }
        }
        return entries;
    }

    /** The first file to define a name, or to set a current context, wins. Entries are never mixed. */
    Kubeconfig mergedWith(Kubeconfig later) {
        return new Kubeconfig(
                current.isEmpty() ? later.current : current,
                merged(clusters, later.clusters),
                merged(users, later.users),
                merged(contexts, later.contexts));
    }

    private static Map<String, KubeconfigEntry> merged(
            Map<String, KubeconfigEntry> first, Map<String, KubeconfigEntry> later) {
        Map<String, KubeconfigEntry> all = new LinkedHashMap<>(first);
        later.forEach(all::putIfAbsent);
        return all;
    }

    public List<String> contexts() {
        return List.copyOf(contexts.keySet());
    }

    boolean hasCurrentContext() {
        return !current.isEmpty();
    }

    /** @param wanted empty for the current context */
    Context context(String wanted) {
        String name = wanted.isEmpty() ? current : wanted;
        if (name.isEmpty()) {
            throw new KubeconfigException(
                    contexts.isEmpty()
                            ? "no cluster is configured. Set KUBECONFIG, or choose one with --kubeconfig and --context"
                            : "the kubeconfig has no current context. Choose one with --context");
        }
        KubeconfigEntry context = contexts.get(name);
        if (context == null) {
            throw new KubeconfigException(
                    "the kubeconfig has no context " + name + ". List them with kubectl config get-contexts");
        }
        KubeconfigEntry cluster = clusters.get(context.text("cluster"));
        if (cluster == null) {
            throw context.problem("it names no cluster that the kubeconfig has. Check it with kubectl config view");
        }
        String user = context.text("user");
        KubeconfigEntry nobody = new KubeconfigEntry(context.title(), context.folder(), Json.object());
        return new Context(name, cluster, user, user.isEmpty() ? nobody : users.get(user));
    }
}
