package dev.roundtrip.renderer.manifest;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Builds the tree of one YAML document from the parser's events. */
final class YamlDocument {
    private static final String TAG = "tag:yaml.org,2002:";
    private static final Pattern ANCHOR_NAME = Pattern.compile("[A-Za-z0-9_-]+");

    private final String file;
    private final String text;
    private final int firstLine;
    private final YamlDialect dialect;
    private final YamlLimits limits;
    private final Parser parser;
    private final Map<Anchor, JsonNode> anchors = new HashMap<>();

    YamlDocument(String file, String source, int firstLine, YamlLimits limits) {
        this.file = file;
        this.dialect = new YamlDialect(source);
        this.text = dialect.text();
        this.firstLine = firstLine;
        this.limits = limits;
        // With a smaller buffer the parser copies a long value again at every refill.
        LoadSettings settings = LoadSettings.builder()
                .setCodePointLimit(Integer.MAX_VALUE)
                .setBufferSize(Math.min(text.length() + 1, 1 << 20))
                .build();
        this.parser = new ParserImpl(settings, new StreamReader(settings, text));
    }

    Optional<YamlReader.Document> read() {
        if (text.indexOf('\r') >= 0) {
            throw error(YamlReader.lineAt(text, text.indexOf('\r')) - 1, YamlProblems.CARRIAGE_RETURN);
        }
        try {
            return document();
        } catch (MarkedYamlEngineException e) {
            String complaint = e.getContext() + " " + e.getProblem();
            boolean unfinished = complaint.contains("simple key")
                    || complaint.contains("<stream end>")
                    || complaint.contains("end of stream");
            Optional<Mark> mark = unfinished ? e.getContextMark().or(e::getProblemMark) : e.getProblemMark();
            int line = mark.map(Mark::getLine).orElse(0);
            throw error(line, YamlProblems.explain(complaint, lineText(line - 1), lineText(line)));
        } catch (ReaderException e) {
            throw error(
                    YamlReader.lineAt(text, Math.max(0, text.indexOf(e.getCodePoint()))) - 1,
                    "the line holds a control character. Remove it or escape it, and save the file as UTF-8");
        } catch (YamlEngineException | NumberFormatException e) {
            throw error(0, YamlProblems.explain("", "", ""));
        }
    }

    private Optional<YamlReader.Document> document() {
        parser.next();
        if (parser.next().getEventId() == Event.ID.StreamEnd) {
            return Optional.empty();
        }
        Event first = parser.next();
        JsonNode value = node(first, 0);
        parser.next();
        if (!parser.checkEvent(Event.ID.StreamEnd)) {
            throw error(parser.peekEvent(), YamlProblems.SECOND_DOCUMENT);
        }
        return value.isNull() ? Optional.empty() : Optional.of(new YamlReader.Document(value, firstLine + line(first)));
    }

    private JsonNode node(Event event, int depth) {
        if (depth > YamlLimits.MAX_DEPTH) {
            throw error(event, YamlProblems.TOO_DEEP);
        }
        if (!limits.countValue()) {
            throw error(event, YamlProblems.TOO_MANY);
        }
        if (event instanceof AliasEvent alias) {
            return alias(alias, depth);
        }
        JsonNode node = event instanceof ScalarEvent scalar
                ? scalar(scalar)
                : event.getEventId() == Event.ID.MappingStart ? map(depth) : list(depth);
        if (node.isDouble() && !Double.isFinite(node.doubleValue())) {
            throw error(event, YamlProblems.NOT_FINITE);
        }
        return anchored((NodeEvent) event, node);
    }

    private JsonNode anchored(NodeEvent event, JsonNode node) {
        event.getAnchor().ifPresent(anchor -> {
            if (!ANCHOR_NAME.matcher(anchor.getValue()).matches()) {
                throw error(event, YamlProblems.ANCHOR);
            }
            anchors.put(anchor, node);
        });
        return node;
    }

    private JsonNode alias(AliasEvent alias, int depth) {
        JsonNode target = anchors.get(alias.getAlias());
        if (target == null) {
            throw error(alias, YamlProblems.ALIAS);
        }
        if (!limits.countAlias(target, depth)) {
            throw error(alias, YamlProblems.EXPANDS);
        }
        return target.deepCopy();
    }

    private JsonNode list(int depth) {
        ArrayNode list = Json.array();
        for (Event item = parser.next(); item.getEventId() != Event.ID.SequenceEnd; item = parser.next()) {
            list.add(node(item, depth + 1));
        }
        return list;
    }

    private JsonNode map(int depth) {
        ObjectNode map = Json.object();
        RepeatedKeys repeated = new RepeatedKeys(depth);
        boolean merged = false;
        for (Event event = parser.next(); event.getEventId() != Event.ID.MappingEnd; event = parser.next()) {
            if (event instanceof ScalarEvent scalar && isMergeKey(scalar)) {
                merge(event, node(parser.next(), depth + 1), map);
                merged = true;
                continue;
            }
            String key = key(event, depth);
            JsonNode value = node(parser.next(), depth + 1);
            JsonNode earlier = map.replace(key, value);
            if (!merged && repeated.losesObject(key, earlier, value)) {
                throw error(event, YamlProblems.RUN_TOGETHER);
            }
        }
        return map;
    }

    private static boolean isMergeKey(ScalarEvent key) {
        return key.getValue().equals("<<")
                && key.getTag().map((TAG + "merge")::equals).orElse(key.isPlain());
    }

    /** Unlike in the YAML specification, a merge in kubectl also overwrites the keys that come before it. */
    private void merge(Event event, JsonNode value, ObjectNode into) {
        for (JsonNode source : value.isArray() ? value.valueStream().toList().reversed() : List.of(value)) {
            if (!(source instanceof ObjectNode members)) {
                throw error(event, "<< merges only a map or a list of maps. If it is meant as a key, put it in quotes");
            }
            into.setAll(members);
        }
    }

    private String key(Event event, int depth) {
        JsonNode key = event instanceof ScalarEvent scalar ? anchored(scalar, scalar(scalar)) : node(event, depth + 1);
        if (key.isNull() || key.isContainer()) {
            throw error(
                    event,
                    "a key is null, a list or a map, as in an unfilled {{ template }}. Fill it in, or put it in quotes");
        }
        return YamlScalars.key(event instanceof ScalarEvent scalar ? scalar.getValue() : key.asString(), key);
    }

    private JsonNode scalar(ScalarEvent event) {
        String value = dialect.value(event).orElseThrow(() -> error(event, YamlProblems.ESCAPE));
        if (event.getTag().isPresent()) {
            return tagged(event, event.getTag().get(), value);
        }
        return event.isPlain() ? YamlScalars.resolve(value) : Json.string(value);
    }

    private JsonNode tagged(Event event, String tag, String value) {
        JsonNode resolved = YamlScalars.resolve(value);
        JsonNode node = switch (tag) {
            case TAG + "null" -> resolved.isNull() ? resolved : Json.ABSENT;
            case TAG + "bool" -> resolved.isBoolean() ? resolved : Json.ABSENT;
            case TAG + "int" -> resolved.isIntegralNumber() ? resolved : Json.ABSENT;
            case TAG + "float" -> resolved.isNumber() ? resolved : Json.ABSENT;
            case TAG + "binary" -> binary(value);
            default -> Json.string(value);
        };
        if (node.isMissingNode()) {
            throw error(event, "the value does not fit its !!tag. Remove the tag, or put both in quotes");
        }
        return node;
    }

    /** Bytes that are not UTF-8 have no place in a JSON string, and kubectl garbles them. */
    private static JsonNode binary(String base64) {
        try {
            byte[] bytes = Base64.getDecoder().decode(base64.replace("\n", ""));
            String decoded = new String(bytes, StandardCharsets.UTF_8);
            return decoded.indexOf(0xFFFD) < 0 ? Json.string(decoded) : Json.ABSENT;
        } catch (IllegalArgumentException e) {
            return Json.ABSENT;
        }
    }

    private String lineText(int line) {
        return line < 0 ? "" : text.lines().skip(line).findFirst().orElse("");
    }

    private static int line(Event event) {
        return event.getStartMark().orElseThrow().getLine();
    }

    private YamlException error(Event event, String problem) {
        return error(line(event), problem);
    }

    private YamlException error(int line, String problem) {
        return new YamlException(file, firstLine + line, problem);
    }
}
