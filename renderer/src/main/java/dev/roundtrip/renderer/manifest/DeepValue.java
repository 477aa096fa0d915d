package dev.roundtrip.renderer.manifest;

import java.io.StringWriter;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeType;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.POJONode;
import tools.jackson.databind.util.RawValue;

/**
 * A part of a JSON document that is nested too deeply for recursion. The API server stores up to 10,000 levels, and
 * refusing one such object would hide all others in the same list. In the tree it appears as a string of JSON, but it
 * is written back as the original structure.
 */
final class DeepValue extends POJONode {
    private static final long serialVersionUID = 1;

    /** Enough for the deepest manifest that Git may hold, when it is nested in managedFields, a list or the checkpoint. */
    static final int DEPTH = YamlLimits.MAX_DEPTH + 20;

    private static final int DEEPEST = 10_020;

    private static final JsonMapper UNBOUNDED = new JsonMapper(JsonFactory.builder()
            .streamReadConstraints(
                    Json.LIMITS.rebuild().maxNestingDepth(DEEPEST).build())
            .streamWriteConstraints(
                    StreamWriteConstraints.builder().maxNestingDepth(DEEPEST).build())
            .build());

    private final String json;

    private DeepValue(String json) {
        super(new RawValue(json));
        this.json = json;
    }

    /** Parses a document, with a {@code DeepValue} for each part below {@link #DEPTH}. */
    static JsonNode treeOf(byte[] document) {
        try (JsonParser parser = UNBOUNDED.createParser(document)) {
            parser.nextToken();
            return read(parser, 1);
        }
    }

    private static JsonNode read(JsonParser parser, int depth) {
        if (!parser.currentToken().isStructStart()) {
            return UNBOUNDED
                    .reader()
                    .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(parser);
        }
        if (depth > DEPTH) {
            StringWriter text = new StringWriter();
            try (JsonGenerator copy = UNBOUNDED.createGenerator(text)) {
                copy.copyCurrentStructure(parser);
            }
            return new DeepValue(text.toString());
        }
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            ArrayNode list = Json.array();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                list.add(read(parser, depth + 1));
            }
            return list;
        }
        ObjectNode object = Json.object();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            parser.nextToken();
            object.set(name, read(parser, depth + 1));
        }
        return object;
    }

    @Override
    public JsonNodeType getNodeType() {
        return JsonNodeType.STRING;
    }

    @Override
    public String stringValue() {
        return json;
    }

    @Override
    public String asString() {
        return json;
    }

    @Override
    public String asString(String fallback) {
        return json;
    }
}
