package dev.roundtrip.renderer;

import dev.roundtrip.renderer.manifest.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.dataformat.yaml.YAMLFactory;
import tools.jackson.dataformat.yaml.YAMLMapper;

/**
 * What a repository's {@code index.yaml} says of one chart. It is read as a stream, since it can have tens of megabytes.
 *
 * @param urls by version
 * @param etag what lets the server say that nothing has changed; may be empty
 */
record ChartIndex(Map<String, String> urls, String etag) {
    private static final ObjectMapper YAML = new YAMLMapper(YAMLFactory.builder()
            .loadSettings(
                    LoadSettings.builder().setCodePointLimit(Integer.MAX_VALUE).build())
            .build());

    ChartIndex {
        urls = Map.copyOf(urls);
    }

    /** Empty if {@code index} is not one. */
    static Optional<ChartIndex> read(byte[] index, String chart, String etag) {
        try (JsonParser parser = (index.length > 0 && index[0] == '{' ? Json.MAPPER : YAML).createParser(index)) {
            parser.nextToken();
            if (!enter(parser, "entries")) {
                return Optional.empty();
            }
            Map<String, String> urls = new HashMap<>();
            if (enter(parser, chart) && parser.isExpectedStartArrayToken()) {
                while (parser.nextToken() == JsonToken.START_OBJECT) {
                    readRelease(parser, urls);
                }
            }
            return Optional.of(new ChartIndex(urls, etag));
        } catch (JacksonException _) {
            return Optional.empty();
        }
    }

    /** Moves from the start of a map to the value of its {@code key}. */
    private static boolean enter(JsonParser parser, String key) {
        if (!parser.isExpectedStartObjectToken()) {
            return false;
        }
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            parser.nextToken();
            if (name.equals(key)) {
                return true;
            }
            parser.skipChildren();
        }
        return false;
    }

    private static void readRelease(JsonParser parser, Map<String, String> urls) {
        String version = "";
        String url = "";
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            JsonToken value = parser.nextToken();
            if (name.equals("version") && value.isScalarValue()) {
                version = parser.getString();
            } else if (name.equals("urls") && value == JsonToken.START_ARRAY) {
                while (parser.nextToken() == JsonToken.VALUE_STRING) {
                    url = url.isEmpty() ? parser.getString() : url;
                }
            } else {
                parser.skipChildren();
            }
        }
        if (!url.isEmpty()) {
            urls.putIfAbsent(version, url);
        }
    }
}
