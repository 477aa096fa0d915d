package dev.roundtrip.renderer.manifest;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads the JSON values at the start of a file. Like kubectl, it treats text that starts with a brace as JSON until
 * that fails.
 */
final class JsonStream {
    private final String file;
    private final String text;
    private final YamlLimits limits;
    private @Nullable YamlException failure;

    JsonStream(String file, String text, YamlLimits limits) {
        this.limits = limits;
        this.file = file;
        this.text = text;
    }

    /** Returns the offset from which the rest must be read as YAML. After two JSON values, YAML is no longer tried. */
    <E extends Exception> int readInto(YamlReader.Receiver<E> receiver) throws E {
        if (!text.stripLeading().startsWith("{")) {
            return 0;
        }
        int end = 0;
        int count = 0;
        try (JsonParser parser = Json.MAPPER.createParser(text)) {
            while (parser.nextToken() != null) {
                int line = parser.currentTokenLocation().getLineNr();
                JsonNode value = value(parser, 0);
                if (!value.isNull()) {
                    receiver.accept(new YamlReader.Document(value, line));
                }
                end = (int) parser.currentLocation().getCharOffset();
                count++;
            }
            return text.length();
        } catch (JacksonException e) {
            int line = e.getLocation() == null
                    ? YamlReader.lineAt(text, end)
                    : e.getLocation().getLineNr();
            failure = new YamlException(
                    file, line, "this is not valid JSON. Check its commas, quotes and brackets, and remove comments");
            if (count >= 2) {
                throw failure;
            }
            return end;
        }
    }

    /** Chooses the error for a text that is neither JSON nor YAML. A {@code .json} file gets the JSON error. */
    YamlException choose(YamlException asYaml) {
        return failure != null && file.endsWith(".json") && !asYaml.hidesObjects() && !asYaml.isPastLimit()
                ? failure
                : asYaml;
    }

    private JsonNode value(JsonParser parser, int depth) {
        if (depth > YamlLimits.MAX_DEPTH) {
            throw error(parser, YamlProblems.TOO_DEEP);
        }
        if (!limits.countValue()) {
            throw error(parser, YamlProblems.TOO_MANY);
        }
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(parser, depth);
            case START_ARRAY -> array(parser, depth);
            case VALUE_STRING -> Json.string(parser.getString());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(parser);
            case VALUE_TRUE, VALUE_FALSE -> BooleanNode.valueOf(parser.getBooleanValue());
            default -> NullNode.getInstance();
        };
    }

    private JsonNode object(JsonParser parser, int depth) {
        ObjectNode object = Json.object();
        RepeatedKeys repeated = new RepeatedKeys(depth);
        while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
            String key = parser.currentName();
            parser.nextToken();
            JsonNode value = value(parser, depth + 1);
            if (repeated.losesObject(key, object.replace(key, value), value)) {
                throw error(parser, "two manifests share one pair of braces. Give each its own");
            }
        }
        return object;
    }

    private JsonNode array(JsonParser parser, int depth) {
        ArrayNode array = Json.array();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            array.add(value(parser, depth + 1));
        }
        return array;
    }

    private JsonNode number(JsonParser parser) {
        if (parser.currentToken() == JsonToken.VALUE_NUMBER_INT
                && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
            return YamlScalars.integer(parser.getLongValue());
        }
        if (!Double.isFinite(parser.getDoubleValue())) {
            throw error(parser, YamlProblems.NOT_FINITE);
        }
        return YamlScalars.real(parser.getDoubleValue());
    }

    private YamlException error(JsonParser parser, String problem) {
        return new YamlException(file, parser.currentTokenLocation().getLineNr(), problem);
    }
}
