package dev.roundtrip.renderer.manifest;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Reads the text of a {@link FieldPath}. A lone {@code .} or {@code *} is the whole object. */
final class FieldPathParser {
    private static final Pattern INDEX = Pattern.compile("[0-9]{1,9}(?=])");

    private final String text;
    private int at;

    FieldPathParser(String text) {
        this.text = text;
    }

    FieldPath parse() {
        if (text.equals(".") || text.equals("*")) {
            return FieldPath.ROOT;
        }
        List<Step> steps = new ArrayList<>();
        do {
            if (take(".[") || take("[")) {
                steps.add(bracketed());
                expect("]");
            } else if (take(".")) {
                steps.add(take("*") ? new Step.AnyField() : new Step.Field(plainName()));
            } else {
                throw error("expected . or [");
            }
        } while (at < text.length());
        return new FieldPath(steps);
    }

    private Step bracketed() {
        if (take("*")) {
            return new Step.AnyItem();
        }
        Matcher index = INDEX.matcher(text).region(at, text.length());
        if (index.lookingAt()) {
            at = index.end();
            return new Step.Index(Integer.parseInt(index.group()));
        }
        Map<String, JsonNode> fields = new HashMap<>();
        do {
            boolean quoted = text.startsWith("\"", at);
            String name = quoted ? value().asString() : plainName();
            if (quoted && fields.isEmpty() && !text.startsWith("=", at)) {
                return new Step.Field(name);
            }
            expect("=");
            fields.put(name, value());
        } while (take(","));
        return new Step.Item(fields);
    }

    private String plainName() {
        Matcher name = Step.Field.PLAIN.matcher(text).region(at, text.length());
        if (!name.lookingAt()) {
            throw error("expected a field name");
        }
        at = name.end();
        return name.group();
    }

    /** A JSON value, which ends at the first comma, equals sign or bracket that is not inside it. */
    private JsonNode value() {
        int end = at;
        int depth = 0;
        boolean inString = false;
        for (; end < text.length(); end++) {
            char c = text.charAt(end);
            if (inString && c == '\\') {
                end++;
            } else if (c == '"') {
                inString = !inString;
            } else if (!inString && depth == 0 && ",=]".indexOf(c) >= 0) {
                break;
            } else if (!inString) {
                depth += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
            }
        }
        end = Math.min(end, text.length());
        JsonNode value;
        try {
            value = Json.parse(text.substring(at, end));
        } catch (JacksonException e) {
            value = Json.ABSENT;
        }
        if (value.isMissingNode()) {
            throw error("expected a number or a string in double quotes");
        }
        at = end;
        return value;
    }

    private boolean take(String token) {
        boolean found = text.startsWith(token, at);
        at += found ? token.length() : 0;
        return found;
    }

    private void expect(String token) {
        if (!take(token)) {
            throw error("expected " + token);
        }
    }

    private IllegalArgumentException error(String cause) {
        return new IllegalArgumentException(
                "the field path %s does not parse: %s at position %d. Write it like .spec.containers[name=\"app\"].image or .metadata.labels[\"a.b/c\"]"
                        .formatted(Json.print(Json.string(text)), cause, at + 1));
    }
}
