package dev.roundtrip.controller.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlWriter;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.core.util.DefaultIndenter;
import tools.jackson.core.util.DefaultPrettyPrinter;
import tools.jackson.core.util.Separators;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The values of {@code -o}. */
public enum OutputFormat {
    JSON,
    YAML;

    /** JSON need not escape these control characters, but some terminals interpret them. */
    private static final Pattern RAW_CONTROLS = Pattern.compile("[\\x7f-\\x9f]");

    /** Objects as kubectl's {@code List}. */
    public static ObjectNode list(List<? extends JsonNode> items) {
        ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
        list.putArray("items").addAll(items);
        return list;
    }

    /** Manifests in a form that {@code kubectl apply} reads: YAML documents, or one JSON list. */
    public void printManifests(Terminal terminal, List<? extends JsonNode> manifests) {
        terminal.raw(
                this == JSON
                        ? text(list(manifests))
                        : manifests.stream().map(this::text).collect(Collectors.joining("---\n")));
    }

    public void print(Terminal terminal, JsonNode value) {
        terminal.raw(text(value));
    }

    /** Prints one item of a list whose length is not known yet. {@link #endList} closes the list. */
    public void printItem(Terminal terminal, JsonNode item, boolean first) {
        String list = text(Json.array().add(item));
        terminal.raw(
                this == YAML
                        ? list
                        : (first ? "[" : ",")
                                + list.substring(1, list.lastIndexOf(']')).stripTrailing());
    }

    public void endList(Terminal terminal, boolean empty) {
        terminal.raw(empty ? text(Json.array()) : this == JSON ? "\n]\n" : "");
    }

    /** Prints the next value of a stream, as {@code kubectl get --watch} does. */
    public void printNext(Terminal terminal, JsonNode value) {
        terminal.raw((this == YAML ? "---\n" : "") + text(value));
    }

    private String text(JsonNode value) {
        if (this == YAML) {
            return new String(YamlWriter.write(value), UTF_8);
        }
        Separators separators = Separators.createDefaultInstance()
                .withObjectNameValueSpacing(Separators.Spacing.AFTER)
                .withObjectEmptySeparator("")
                .withArrayEmptySeparator("");
        String json = Json.MAPPER
                .writer()
                .with(new DefaultPrettyPrinter(separators).withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE))
                .writeValueAsString(value);
        return RAW_CONTROLS
                        .matcher(json)
                        .replaceAll(match ->
                                "\\\\u%04x".formatted((int) match.group().charAt(0))) + "\n";
    }
}
