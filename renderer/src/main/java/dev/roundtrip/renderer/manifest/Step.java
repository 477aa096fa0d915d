package dev.roundtrip.renderer.manifest;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One step of a {@link FieldPath}. Each prints as it is written in a path. */
public sealed interface Step {
    /** The child that this step leads to, or {@link Json#ABSENT}. A wildcard leads to no single child. */
    default JsonNode from(JsonNode parent) {
        return switch (this) {
            case Field field -> parent.path(field.name());
            case Item item -> parent.path(item.indexIn(parent));
            case Index index -> parent.path(index.position());
            case AnyField _, AnyItem _ -> Json.ABSENT;
        };
    }

    record Field(String name) implements Step {
        static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_$-]+");

        @Override
        public String toString() {
            return isPlain(name) ? "." + name : "[" + Json.print(Json.string(name)) + "]";
        }

        /** Matches {@link #PLAIN} without the regular expression, which is too slow for sorting many paths. */
        private static boolean isPlain(String name) {
            for (int i = 0; i < name.length(); i++) {
                char c = name.charAt(i);
                if (c > 'z' || !(Character.isLetterOrDigit(c) || c == '_' || c == '$' || c == '-')) {
                    return false;
                }
            }
            return !name.isEmpty();
        }
    }

    /** The list item whose fields have these values. */
    final class Item implements Step {
        private final Map<String, JsonNode> fields;
        private final int hash;

        /** Printed once, since paths are sorted by their text. */
        private @Nullable String text;

        public Item(Map<String, JsonNode> fields) {
            // Jackson's nodes are equal only if their numbers have the same Java type, so normalise to the type that
            // parsing gives.
            Map<String, JsonNode> sorted = new TreeMap<>(fields);
            sorted.replaceAll((_, value) -> value.isLong() ? YamlScalars.integer(value.longValue()) : value);
            this.fields = Collections.unmodifiableMap(sorted);
            int mixed = 0;
            for (JsonNode value : sorted.values()) {
                mixed = JsonKey.mix(mixed, new JsonKey(value).hashCode());
            }
            this.hash = mixed;
        }

        /** Sorted by name. */
        public Map<String, JsonNode> fields() {
            return fields;
        }

        public boolean matches(JsonNode item) {
            for (Map.Entry<String, JsonNode> field : fields.entrySet()) {
                if (!Json.same(field.getValue(), item.path(field.getKey()))) {
                    return false;
                }
            }
            return true;
        }

        /**
         * The position of the first item that matches, or -1. If none matches exactly, an item that only omits some of
         * the fields matches, such as a declared port without its default protocol.
         */
        public int indexIn(JsonNode list) {
            ItemIndex index = ListNode.indexOf(list);
            if (index != null) {
                return index.first(fields);
            }
            int partial = -1;
            for (int i = 0; list.isArray() && i < list.size(); i++) {
                if (matches(list.path(i))) {
                    return i;
                }
                if (partial < 0 && fields.size() > 1 && agreesWith(list.path(i))) {
                    partial = i;
                }
            }
            return partial;
        }

        /** The positions of all the items that match exactly. */
        public List<Integer> positionsIn(JsonNode list) {
            ItemIndex index = ListNode.indexOf(list);
            if (index != null) {
                return index.all(fields);
            }
            return IntStream.range(0, list.isArray() ? list.size() : 0)
                    .filter(i -> matches(list.path(i)))
                    .boxed()
                    .toList();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other || (other instanceof Item item && hash == item.hash && fields.equals(item.fields));
        }

        @Override
        public int hashCode() {

            return hash;
        }

        private boolean agreesWith(JsonNode item) {
            return fields.keySet().stream().anyMatch(item::has)
                    && fields.entrySet().stream()
                            .allMatch(field -> !item.has(field.getKey())
                                    || Json.same(field.getValue(), item.path(field.getKey())));
        }

        @Override
        public String toString() {
            String printed = text;
            if (printed == null) {
                printed = fields.entrySet().stream()
                        .map(field -> spell(field.getKey()) + "=" + Json.print(field.getValue()))
                        .collect(Collectors.joining(",", "[", "]"));
                text = printed;
            }
            return printed;
        }

        private static String spell(String name) {
            return Field.isPlain(name) ? name : Json.print(Json.string(name));
        }
    }

    record Index(int position) implements Step {
        @Override
        public String toString() {
            return "[" + position + "]";
        }
    }

    record AnyField() implements Step {
        @Override
        public String toString() {
            return ".*";
        }
    }

    record AnyItem() implements Step {
        @Override
        public String toString() {
            return "[*]";
        }
    }
}
