package dev.roundtrip.renderer.edit;

import dev.roundtrip.renderer.edit.YamlNode.Form;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** The positions of the values in one document. Their meaning is left to {@link YamlReader}. */
final class YamlLayout {
    /** Characters that the parser counts or reads differently from us. They are replaced by as many letters. */
    private static final Pattern AWKWARD =
            Pattern.compile("\\\\\\\\|\\\\(?=[LP'/uU])|[\\u0085\\u2028\\u2029\\uFEFF\\x{10000}-\\x{10FFFF}]");

    private static final Pattern PROPERTIES = Pattern.compile("(?:[&!][^\\s,\\]}]*+\\s*+)*+");
    private static final Pattern KEEPS_BLANK_LINES = Pattern.compile("[|>]\\d?\\+");

    private final FileText text;
    private final int offset;
    private final Parser parser;
    private final Set<String> aliased = new HashSet<>();

    final YamlNode root;

    /** The document lies between the two offsets. {@code from} must be the start of a line. */
    YamlLayout(FileText text, int from, int to) throws UneditableException {
        String source = AWKWARD.matcher(text.chars().substring(from, to))
                .replaceAll(found -> "x".repeat(found.group().length()));
        // JSON may be indented with tabs.
        source = source.stripLeading().startsWith("{") ? source.replace('\t', ' ') : source;
        LoadSettings settings = LoadSettings.builder()
                .setCodePointLimit(Integer.MAX_VALUE)
                .setBufferSize(source.length() + 1)
                .build();
        this.text = text;
        this.offset = from;
        this.parser = new ParserImpl(settings, new StreamReader(settings, source));
        try {
            parser.next();
            if (parser.next().getEventId() != Event.ID.DocumentStart) {
                throw new UneditableException("it has several objects on one line");
            }
            this.root = node(parser.next());
        } catch (YamlEngineException e) {
            throw new UneditableException("its syntax is too unusual to be edited safely");
        }
    }

    /** Whether an alias repeats this value elsewhere. */
    boolean isShared(YamlNode node) {
        return aliased.contains(node.anchor());
    }

    private YamlNode node(Event event) {
        return switch (event) {
            case AliasEvent alias -> {
                aliased.add(alias.getAlias().getValue());
                yield new YamlNode(Form.ALIAS, start(event), end(event), "", List.of());
            }
            case CollectionStartEvent collection -> collection(collection);
            default -> scalar((ScalarEvent) event);
        };
    }

    private YamlNode scalar(ScalarEvent scalar) {
        int start = afterProperties(scalar);
        int end = end(scalar);
        Form form = switch (scalar.getScalarStyle()) {
            case SINGLE_QUOTED -> Form.SINGLE_QUOTED;
            case DOUBLE_QUOTED -> Form.DOUBLE_QUOTED;
            case LITERAL, FOLDED -> Form.BLOCK_SCALAR;
            default -> Form.PLAIN;
        };
        if (form == Form.BLOCK_SCALAR) {
            String block = text.chars().substring(start, end);
            boolean keeps = KEEPS_BLANK_LINES.matcher(block).lookingAt();
            end = text.lineEnd(
                    keeps
                            ? text.lineStart(end - 1)
                            : start + block.stripTrailing().length());
        }
        return new YamlNode(
                form, start, end, scalar.getAnchor().map(Anchor::getValue).orElse(""), List.of());
    }

    private YamlNode collection(CollectionStartEvent opening) {
        boolean map = opening.getEventId() == Event.ID.MappingStart;
        List<YamlNode.Entry> entries = new ArrayList<>();
        while (!parser.checkEvent(map ? Event.ID.MappingEnd : Event.ID.SequenceEnd)) {
            Event first = parser.next();
            int start = map || opening.isFlow() ? start(first) : text.chars().lastIndexOf('-', start(first) - 1);
            YamlNode node = node(first);
            entries.add(
                    map ? new YamlNode.Entry(start, node, node(parser.next())) : new YamlNode.Entry(start, null, node));
        }
        Event closing = parser.next();
        String anchor = opening.getAnchor().map(Anchor::getValue).orElse("");
        return opening.isFlow()
                ? new YamlNode(
                        map ? Form.FLOW_MAP : Form.FLOW_LIST, afterProperties(opening), end(closing), anchor, entries)
                : new YamlNode(
                        map ? Form.BLOCK_MAP : Form.BLOCK_LIST,
                        entries.getFirst().start(),
                        entries.getLast().value().end(),
                        anchor,
                        entries);
    }

    private int afterProperties(Event event) {
        Matcher properties = PROPERTIES.matcher(text.chars()).region(start(event), end(event));
        return properties.lookingAt() ? properties.end() : start(event);
    }

    private int start(Event event) {
        return offset + event.getStartMark().orElseThrow().getIndex();
    }

    private int end(Event event) {
        return offset + event.getEndMark().orElseThrow().getIndex();
    }
}
