package dev.roundtrip.renderer.manifest;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.NumericNode;
import tools.jackson.databind.node.ObjectNode;

/** JSON trees. Throughout Roundtrip a field that is not there is {@link #ABSENT}, which differs from JSON's null. */
public final class Json {
    public static final JsonNode ABSENT = MissingNode.getInstance();

    static final StreamReadConstraints LIMITS = StreamReadConstraints.builder()
            .maxNameLength(1 << 22)
            .maxStringLength(1 << 27)
            .maxNestingDepth(DeepValue.DEPTH)
            .build();

    /** Writes trees with sorted keys, so that equal values give equal bytes. */
    public static final JsonMapper MAPPER = JsonMapper.builder(
                    JsonFactory.builder().streamReadConstraints(LIMITS).build())
            .nodeFactory(ListNode.FACTORY)
            .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
            .build();

    /** Each value takes about two tokens: itself, and its name or its closing bracket. */
    private static final JsonMapper BOUNDED = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxTokenCount(2L * YamlLimits.MAX_HELD)
                            .build())
                    .build())
            .nodeFactory(ListNode.FACTORY)
            .build();

    private Json() {}

    public static ObjectNode object() {
        return ListNode.FACTORY.objectNode();
    }

    public static ArrayNode array() {
        return ListNode.FACTORY.arrayNode();
    }

    public static JsonNode string(String value) {
        return JsonNodeFactory.instance.stringNode(value);
    }

    /** What is nested deeper than any manifest may be is read as a {@link DeepValue}. */
    public static JsonNode parse(byte[] json) {
        try {
            return MAPPER.readTree(json);
        } catch (StreamConstraintsException _) {
            return DeepValue.treeOf(json);
        }
    }

    public static JsonNode parse(String json) {
        try {
            return MAPPER.readTree(json);
        } catch (StreamConstraintsException _) {
            return DeepValue.treeOf(json.getBytes(StandardCharsets.UTF_8));
        }
    }

    /** Throws, as for malformed JSON, if the text has more values than {@link YamlReader} would accept. */
    public static JsonNode parseUntrusted(String json) {
        return BOUNDED.readTree(json);
    }

    public static byte[] bytes(JsonNode node) {
        return MAPPER.writeValueAsBytes(node);
    }

    /** One line of JSON. */
    public static String print(JsonNode node) {
        return MAPPER.writeValueAsString(node);
    }

    /** The string that {@code fields} lead to, or the empty string if they lead to anything else. */
    public static String text(JsonNode node, String... fields) {
        JsonNode found = node;
        for (String field : fields) {
            found = found.path(field);
        }
        return found.isString() ? found.stringValue() : "";
    }

    /** The string members of an object, sorted by key. */
    public static Map<String, String> strings(JsonNode object) {
        Map<String, String> strings = new TreeMap<>();
        for (Map.Entry<String, JsonNode> member : object.properties()) {
            if (member.getValue().isString()) {
                strings.put(member.getKey(), member.getValue().stringValue());
            }
        }
        return strings;
    }

    /** Compares as JSON values. Unlike {@link JsonNode#equals}, it ignores the Java type of a number. */
    public static boolean same(JsonNode left, JsonNode right) {
        return left.equals(Json::compareScalars, right);
    }

    private static int compareScalars(JsonNode left, JsonNode right) {
        if (left.isInt() && right.isInt()) {
            return Integer.compare(left.intValue(), right.intValue());
        }
        if (isFinite(left) && isFinite(right)) {
            return left.decimalValue().compareTo(right.decimalValue());
        }
        return left.equals(right) ? 0 : 1;
    }

    private static boolean isFinite(JsonNode node) {
        return node instanceof NumericNode number && !number.isNaN();
    }
}
