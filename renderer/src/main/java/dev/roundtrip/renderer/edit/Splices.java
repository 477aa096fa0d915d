package dev.roundtrip.renderer.edit;

import dev.roundtrip.renderer.edit.ValueFormatter.Block;
import dev.roundtrip.renderer.edit.YamlNode.Entry;
import dev.roundtrip.renderer.edit.YamlNode.Form;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Replaces, inserts or removes an entry of a map or a list. Each method returns the new text. */
record Splices(FileText text, ValueFormatter formatter) {
    FileText replace(YamlNode parent, Entry entry, JsonNode value) {
        YamlNode old = entry.value();
        if (parent.isFlow()) {
            String written = value.isContainer() ? flow(parent, value) : formatter.inline(value, old.form(), true);
            return text.splice(old.start(), old.end(), (old.start() == old.end() ? " " : "") + written);
        }
        Block block = blockFor(entry, value, formatterBefore(old.end(), text.column(entry.start())));
        YamlNode key = entry.key();
        int indicator = key == null ? entry.start() : text.chars().indexOf(':', key.end());
        boolean sameLine = !old.isBlockCollection() && old.start() < old.end();
        int from = sameLine && !block.head().isEmpty() ? old.start() : indicator + 1;
        String head = from == indicator + 1 && !block.head().isEmpty() ? " " + block.head() : block.head();
        return text.splice(from, text.lineEnd(old.end()), head + commentOf(old) + block.body());
    }

    /** @param name null for an item of a list */
    FileText insert(YamlNode parent, int position, @Nullable String name, JsonNode value) {
        List<Entry> entries = parent.entries();
        if (parent.isFlow()) {
            String written = (name == null ? "" : formatter.key(name, true) + ": ") + flow(parent, value);
            if (entries.isEmpty()) {
                return text.splice(parent.start() + 1, parent.start() + 1, written);
            }
            int first = entries.getFirst().start();
            String comma = text.beginsLine(first) ? ",\n" + text.indentation(first) : ", ";
            int at = position == 0 ? first : entries.get(position - 1).value().end();
            return text.splice(at, at, position == 0 ? written + comma : comma + written);
        }
        int column = text.column(parent.start());
        String newLine = "\n" + " ".repeat(column);
        int at = position == 0
                ? parent.start()
                : text.lineEnd(entries.get(position - 1).value().end());
        ValueFormatter style = formatterBefore(at, column);
        String written = name == null ? style.item(value, column, gapOf(parent)) : style.field(name, value, column);
        return text.splice(at, at, position == 0 ? written + newLine : newLine + written);
    }

    /** The parent must have other entries. */
    FileText remove(YamlNode parent, int position) {
        List<Entry> entries = parent.entries();
        Entry entry = entries.get(position);
        if (!parent.isFlow() && text.beginsLine(entry.start())) {
            return text.splice(
                    text.lineStart(entry.start()), text.nextLine(entry.value().end()), "");
        }
        return position == entries.size() - 1
                ? text.splice(
                        entries.get(position - 1).value().end(), entry.value().end(), "")
                : text.splice(entry.start(), entries.get(position + 1).start(), "");
    }

    private Block blockFor(Entry entry, JsonNode value, ValueFormatter style) {
        YamlNode old = entry.value();
        int column = text.column(entry.start());
        boolean quoted = old.form() == Form.SINGLE_QUOTED || old.form() == Form.DOUBLE_QUOTED;
        if (value.isContainer() ? entry.key() == null : quoted) {
            return new Block(style.inline(value, old.form(), false), "");
        }
        Optional<Block> literal = old.form() == Form.BLOCK_SCALAR && text.nextLine(old.start()) < old.end()
                ? style.literal(
                        value,
                        Math.max(
                                column + 1,
                                text.indentation(text.nextLine(old.start())).length()))
                : Optional.empty();
        return literal.orElseGet(() -> style.block(value, column));
    }

    /** Avoids a literal block above an indented comment, which would become part of the block. */
    private ValueFormatter formatterBefore(int at, int column) {
        boolean inTheWay = text.chars()
                .substring(text.nextLine(at))
                .lines()
                .filter(line -> !line.isBlank())
                .limit(1)
                .anyMatch(line -> line.strip().startsWith("#") && line.indexOf('#') > column);
        return inTheWay ? formatter.withoutLiterals() : formatter;
    }

    /** The text after a value on its line or, for a block scalar, after its header. */
    private String commentOf(YamlNode value) {
        return value.form() == Form.BLOCK_SCALAR
                ? text.chars()
                        .substring(value.start(), text.lineEnd(value.start()))
                        .replaceFirst("^\\S+", "")
                : value.isBlockCollection() ? "" : text.chars().substring(value.end(), text.lineEnd(value.end()));
    }

    /** Formats a value in flow style, over several lines if its siblings are. */
    private String flow(YamlNode parent, JsonNode value) {
        if (parent.entries().isEmpty()
                || !text.beginsLine(parent.entries().getFirst().start())) {
            return formatter.flow(value, "", "");
        }
        String inner = text.indentation(parent.entries().getFirst().start());
        int outer = text.indentation(parent.start()).length();
        return formatter.flow(value, inner, inner.substring(Math.min(outer, inner.length())));
    }

    private int gapOf(YamlNode list) {
        int item = list.entries().getFirst().value().start();
        return item < text.lineEnd(list.start()) ? Math.max(2, item - list.start()) : 2;
    }
}
