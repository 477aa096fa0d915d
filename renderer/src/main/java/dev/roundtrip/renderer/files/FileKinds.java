package dev.roundtrip.renderer.files;

import dev.roundtrip.git.Tree;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.RenderException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Distinguishes files that seem meant for the cluster from READMEs, values and other tools' settings. */
public final class FileKinds {
    private static final Set<String> MANIFESTS = Set.of("yaml", "yml", "json");
    private static final Set<String> MISTYPED = Set.of("yam", "ymal", "yalm", "yamll", "yal");

    /** Extensions of configuration languages and templates. Libraries such as {@code .libsonnet} yield no objects. */
    private static final Set<String> LANGUAGES =
            Set.of("jsonnet", "cue", "dhall", "ncl", "pkl", "k", "ytt", "gotmpl", "envsubst");

    /** Extensions that people add after {@code .yaml} to disable a file, and those of companion files. */
    private static final Set<String> DISABLED = Set.of(
            "bak",
            "backup",
            "old",
            "orig",
            "off",
            "disabled",
            "ignore",
            "example",
            "sample",
            "dist",
            "md",
            "swp",
            "sig",
            "asc",
            "sha256",
            "lock",
            "license");

    /** The API groups of tool configuration, including Roundtrip's, that often lies beside an app. */
    private static final Set<String> TOOLS =
            Set.of("roundtrip.dev", "skaffold", "backstage.io", "kustomize.config.k8s.io", "kind.x-k8s.io");

    private FileKinds() {}

    public static boolean isManifestName(String name) {
        return name.endsWith(".yaml") || name.endsWith(".yml") || name.endsWith(".json");
    }

    /** For a file without a manifest's extension: the reason for a notice, if it seems meant for the cluster. */
    public static Optional<String> whyUnread(ConfinedTree revision, Tree.Entry file) {
        List<String> parts =
                Arrays.asList(file.name().strip().toLowerCase(Locale.ROOT).split("\\.", -1));
        List<String> endings = parts.subList(1, parts.size());
        String last = endings.isEmpty() ? "" : endings.getLast();
        if (parts.getFirst().isEmpty() || parts.getFirst().startsWith("values") || DISABLED.contains(last)) {
            return Optional.empty();
        }
        if (LANGUAGES.contains(last)) {
            return Optional.of("." + last + " files are not evaluated. Commit their output as YAML");
        }
        boolean misnamed = MISTYPED.contains(last)
                || (!last.endsWith("~") && endings.stream().anyMatch(MANIFESTS::contains))
                || ((last.isEmpty() || last.equals("txt"))
                        && Character.isLowerCase(file.name().charAt(0))
                        && holdsManifests(revision.untracked(), file));
        return misnamed
                ? Optional.of("only names that end in .yaml, .yml or .json are read. Rename it")
                : Optional.empty();
    }

    /** Returns false if the file cannot be read, because a notice must not fail a render. */
    public static boolean holdsManifests(ConfinedTree revision, Tree.Entry file) {
        try {
            return holdsManifests(file.path(), revision.read(file));
        } catch (IOException | RenderException _) {
            return false;
        }
    }

    public static boolean holdsManifests(String file, byte[] content) {
        try {
            return ManifestFile.values(file, content).stream().anyMatch(FileKinds::isForTheCluster);
        } catch (RenderException _) {
            return false;
        }
    }

    private static boolean isForTheCluster(JsonNode document) {
        return !Json.text(document, "apiVersion").isEmpty()
                && !Json.text(document, "kind").isEmpty()
                && (document.has("metadata") || document.has("items"))
                && !TOOLS.contains(ObjectKey.of(document).group())
                && !Manifest.isLocalConfig(document);
    }
}
