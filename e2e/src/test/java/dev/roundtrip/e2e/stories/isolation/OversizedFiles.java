package dev.roundtrip.e2e.stories.isolation;

import static dev.roundtrip.e2e.harness.fixtures.Charts.chart;
import static dev.roundtrip.e2e.harness.fixtures.Edit.file;

import dev.roundtrip.e2e.harness.fixtures.Edit;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Files that just exceed one limit, and the text that the error message must contain. */
record OversizedFiles(String limit, Edit files, List<String> words) {
    static final int MIB = 1 << 20;

    OversizedFiles(String limit, Edit files, String... words) {
        this(limit, files, List.of(words));
    }

    /** These cost about a second each. */
    static List<OversizedFiles> cheap() {
        return List.of(
                new OversizedFiles(
                        "file size", padding("big.yaml", 16 * MIB + 1), "big.yaml has 16.1 MiB", "may have 16 MiB"),
                new OversizedFiles(
                        "document size", file("big.yaml", "a: " + "x".repeat(8 * MIB)), "big.yaml:1", "8 MiB"),
                new OversizedFiles(
                        "object size",
                        file("big.yaml", configMap("big", "x".repeat(3 * MIB))),
                        "big.yaml:1",
                        "3.1 MiB"),
                new OversizedFiles("values of an object", file("big.yaml", withValues(100_001)), "100,001 values"),
                new OversizedFiles(
                        "nesting", file("deep.yaml", "[".repeat(202) + "]".repeat(202)), "more than 200 deep"),
                new OversizedFiles("aliases", file("bomb.yaml", aliasBomb()), "bomb.yaml:", "aliases expand"),
                new OversizedFiles("folders", file("a/".repeat(100) + "a.yaml", ""), "more than 100 folders"),
                new OversizedFiles(
                        "substitution",
                        file("grow.yaml", configMap("grow", "${seed//x/".repeat(6) + "y" + "}".repeat(6))),
                        "grow.yaml:1",
                        "expand to more than 3 MiB"),
                new OversizedFiles("chart expansion", packedChart(33), "more than 32 MiB"),
                new OversizedFiles(
                        "a template that allocates",
                        template("{{ $s := \"x\" }}{{ range until 40 }}{{ $s = print $s $s }}{{ end }}"),
                        "helm needed more than the",
                        "MiB of memory"));
    }

    static List<OversizedFiles> costly() {
        return List.of(
                new OversizedFiles(
                        "values of a document", file("big.json", withValues(500_001)), "more than 500,000 values"),
                new OversizedFiles("links", links(41), "more than 40 links"),
                new OversizedFiles("kustomizations", kustomizations(101), "more than 100 kustomizations"),
                new OversizedFiles(
                        "levels of subcharts",
                        many(21, n -> chart("sub", "1.0.0").under("charts/sub/".repeat(n))),
                        "19 levels of subcharts"),
                new OversizedFiles(
                        "all that is read", many(65, n -> padding("p" + n + ".yaml", MIB)), "65 MiB", "64 MiB"),
                new OversizedFiles(
                        "files", many(50_001, n -> file("d%d/%d.txt".formatted(n / 1000, n), "")), "may have 50,000"),
                new OversizedFiles("objects", objects(25_001, 10), "object 25,001"),
                new OversizedFiles("all objects", objects(33, MIB), "may have 32 MiB"),
                new OversizedFiles(
                        "files of a chart",
                        Edit.all(List.of(chart("big", "1.0.0"), many(20_000, n -> file("f/" + n, "")))),
                        "20000 files"),
                new OversizedFiles(
                        "an alias bomb for kustomize",
                        file(
                                "kustomization.yaml",
                                "transformers:\n- |\n  apiVersion: builtin\n  kind: PatchTransformer\n"
                                        + "  metadata: {name: p}\n  target: {kind: ConfigMap}\n  patch: |\n"
                                        + (configMap("p", "x") + aliasBomb()).indent(4)
                                        + "configMapGenerator: [{name: p}]\n"),
                        "kustomization.yaml"),
                new OversizedFiles(
                        "one huge allocation", template("{{ repeat 2000000000 \"x\" }}"), "helm needed more than the"),
                new OversizedFiles(
                        "a template that floods",
                        template(
                                "{{ range until 100000 }}{{ range until 100000 }}# {{ repeat 999 \"x\" }}\n{{ end }}{{ end }}"),
                        "helm needed more than the"),
                new OversizedFiles(
                        "a template that hangs",
                        template(
                                "{{ $l := until 9999 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end }}"),
                        "helm was stopped after 60 s"));
    }

    /** ConfigMaps with about {@code size} bytes of data that does not compress, a thousand or a megabyte to a file. */
    static Edit objects(int count, int size) {
        int perFile = Math.clamp(MIB / size, 1, 1000);
        Random random = new Random(count);
        return many(
                Math.ceilDiv(count, perFile),
                part -> file(
                        "part-" + part + ".yaml",
                        IntStream.range(part * perFile, Math.min(count, (part + 1) * perFile))
                                .mapToObj(n -> configMap("object-" + n, noise(random, size)))
                                .collect(Collectors.joining("---\n"))));
    }

    /** A kustomization that reads that many files, each of which takes a page in a file system. */
    static Edit smallFiles(int count) {
        IntFunction<String> name = n -> "d%d/%d.txt".formatted(n / 1000, n);
        return Edit.all(List.of(
                many(count, n -> file(name.apply(n), "x")),
                file(
                        "kustomization.yaml",
                        "configMapGenerator: [{name: many, files: %s}]"
                                .formatted(
                                        IntStream.range(0, count).mapToObj(name).toList()))));
    }

    /** A file of exactly that size, with only comments in it. */
    static Edit padding(String name, int size) {
        return folder -> {
            String document = "#" + "x".repeat(1018) + "\n---\n";
            file(name, document.repeat(size / 1024) + "#".repeat(size % 1024)).apply(folder);
        };
    }

    /** A chart with a packed subchart that holds that many megabytes of zeros. */
    static Edit packedChart(int megabytes) {
        return folder -> {
            chart("big", "1.0.0").apply(folder);
            var archive = Files.createDirectories(folder.resolve("charts")).resolve("sub-1.0.0.tgz");
            try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(Files.newOutputStream(archive)))) {
                for (int n = 0; n <= megabytes; n++) {
                    byte[] content = n == 0
                            ? "{apiVersion: v2, name: sub, version: 1.0.0}".getBytes(StandardCharsets.UTF_8)
                            : new byte[MIB];
                    var entry = new TarArchiveEntry(n == 0 ? "sub/Chart.yaml" : "sub/zeros-" + n);
                    entry.setSize(content.length);
                    tar.putArchiveEntry(entry);
                    tar.write(content);
                    tar.closeArchiveEntry();
                }
            }
        };
    }

    static Edit many(int count, IntFunction<Edit> each) {
        return folder -> {
            for (int n = 0; n < count; n++) {
                each.apply(n).apply(folder);
            }
        };
    }

    private static Edit links(int count) {
        return Edit.all(List.of(
                file("link-0.yaml", configMap("far", "1")),
                many(
                        count,
                        n -> folder -> Files.createSymbolicLink(
                                folder.resolve("link-" + (n + 1) + ".yaml"), Path.of("link-" + n + ".yaml")))));
    }

    /** A kustomization with {@code count} levels of kustomizations below it. */
    private static Edit kustomizations(int count) {
        return many(
                count + 1,
                n -> file("a/".repeat(n) + "kustomization.yaml", n < count ? "resources: [a]" : "resources: []"));
    }

    private static Edit template(String text) {
        return Edit.all(List.of(chart("greedy", "1.0.0"), file("templates/a.yaml", text)));
    }

    private static String configMap(String name, String value) {
        return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata:\n  value: \"%s\"\n".formatted(name, value);
    }

    private static String noise(Random random, int size) {
        byte[] bytes = new byte[size * 3 / 4];
        random.nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static String withValues(int count) {
        return """
                {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "many"}, "x": [%s{}]}""".formatted("{},".repeat(count - 7));
    }

    private static String aliasBomb() {
        return "a0: &a0 [x, x]\n"
                + IntStream.range(1, 40)
                        .mapToObj(n -> "a%d: &a%d [*a%d, *a%d]\n".formatted(n, n, n - 1, n - 1))
                        .collect(Collectors.joining());
    }
}
