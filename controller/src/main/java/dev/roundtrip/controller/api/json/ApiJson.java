package dev.roundtrip.controller.api.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** How this package's records are read from and written to JSON. An empty string and a missing field are the same. */
public final class ApiJson {
    private ApiJson() {}

    public static String text(JsonNode parent, String field, String fallback) {
        String text = Json.text(parent, field);
        return text.isEmpty() ? fallback : text;
    }

    public static <T> List<T> list(JsonNode parent, String field, Function<JsonNode, T> reader) {
        return parent.path(field).valueStream().map(reader).toList();
    }

    public static List<String> strings(JsonNode parent, String field) {
        return list(parent, field, JsonNode::asString);
    }

    public static <T> Optional<T> optional(JsonNode parent, String field, Function<JsonNode, T> reader) {
        return parent.path(field).isObject() ? Optional.of(reader.apply(parent.path(field))) : Optional.empty();
    }

    /** The constant spelt like the field's value. The CRD admits no other spelling. */
    public static <E extends Enum<E>> E choice(JsonNode parent, String field, E fallback) {
        String text = Json.text(parent, field);
        return text.isEmpty() ? fallback : Enum.valueOf(fallback.getDeclaringClass(), text.toUpperCase(Locale.ROOT));
    }

    public static ObjectNode write(Record value) {
        return Writer.MAPPER.valueToTree(value);
    }

    /** Apart, so that commands which only read do not pay for a mapper. */
    private static final class Writer {
        static final JsonMapper MAPPER = JsonMapper.builder()
                .changeDefaultPropertyInclusion(
                        _ -> JsonInclude.Value.construct(JsonInclude.Include.NON_EMPTY, JsonInclude.Include.ALWAYS))
                .build();
    }
}
