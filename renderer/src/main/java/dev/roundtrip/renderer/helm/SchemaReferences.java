package dev.roundtrip.renderer.helm;

import dev.roundtrip.renderer.chart.ChartFiles;
import dev.roundtrip.renderer.limits.MemoryBudget;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.model.RenderException;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Checks the references in a {@code values.schema.json}. Helm resolves them against the root of the machine's file
 * system, so even a relative reference would read a file outside the chart.
 */
record SchemaReferences(String file, boolean allowRemote, Set<URI> embedded) {
    private static final URI LOCATION = URI.create("file:/values.schema.json");
    private static final List<String> KEYWORDS = List.of("$ref", "$dynamicRef", "$recursiveRef", "$schema");

    /** These are built into Helm. */
    private static final Pattern DRAFT =
            Pattern.compile("https?://json-schema\\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?");

    static void check(ChartFiles chart, boolean allowRemote) throws RenderException {
        for (String prefix : chart.charts()) {
            String path = prefix + "values.schema.json";
            SchemaReferences references = new SchemaReferences(chart.displayPath(path), allowRemote, new HashSet<>());
            try {
                MemoryBudget.parsing(chart.displayPath(path), chart.files().getOrDefault(path, new byte[0]), () -> {
                    JsonNode schema = Json.parseUntrusted(chart.text(path));
                    references.noteEmbedded(schema, LOCATION, true);
                    references.check(schema, LOCATION);
                    return schema;
                });
            } catch (JacksonException | IllegalArgumentException _) {
                throw new RenderException(
                        chart.displayPath(path)
                                + " is not valid JSON, has more than 500,000 values, or has an $id or a $ref that is no URI. Correct it");
            }
        }
    }

    /** Collects the {@code $id}s of embedded schemas. File URLs are left out, because Helm might open the real file. */
    private void noteEmbedded(JsonNode schema, URI outer, boolean root) {
        URI base = resolve(outer, Json.text(schema, "$id"));
        if (!"file".equalsIgnoreCase(base.getScheme()) && (root || !schema.has("$ref"))) {
            embedded.add(base);
        }
        for (String holder : List.of("$defs", "definitions", "properties")) {
            schema.path(holder).forEach(inner -> noteEmbedded(inner, base, false));
        }
    }

    private void check(JsonNode node, URI outer) throws RenderException {
        // Before draft 2019-09, an $id beside a $ref is ignored.
        URI base = node.has("$ref") && !outer.equals(LOCATION) ? outer : resolve(outer, Json.text(node, "$id"));
        for (Map.Entry<String, JsonNode> member : node.properties()) {
            if (KEYWORDS.contains(member.getKey()) && member.getValue().isString()) {
                check(member.getKey(), member.getValue().stringValue(), base);
            }
        }
        for (JsonNode inner : node) {
            check(inner, base);
        }
    }

    private void check(String keyword, String reference, URI base) throws RenderException {
        if (reference.isEmpty()
                || reference.startsWith("#")
                || DRAFT.matcher(reference).matches()) {
            return;
        }
        URI target = resolve(base, reference);
        // Helm accepts any value for a URN that it does not know.
        if ("urn".equals(target.getScheme()) || (embedded.contains(target) && !keyword.equals("$schema"))) {
            return;
        }
        boolean web = "https".equals(target.getScheme()) || "http".equals(target.getScheme());
        if (web && allowRemote) {
            return;
        }
        throw new RenderException("%s: the %s to %s leaves the repository. Move that schema under $defs in this file%s"
                .formatted(
                        file,
                        keyword,
                        reference.replaceFirst("//[^/]*@", "//"),
                        web ? ", or run the controller with --allow-remote-bases" : ""));
    }

    private static URI resolve(URI base, String reference) {
        String document = reference.replaceFirst("(?s)#.*", "");
        return document.isEmpty() ? base : base.resolve(document.replace(" ", "%20"));
    }
}
