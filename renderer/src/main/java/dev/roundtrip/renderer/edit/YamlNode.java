package dev.roundtrip.renderer.edit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The position of a value in a file.
 *
 * @param start after any anchor or tag
 * @param end after its last character, and before any comment
 * @param anchor empty if it has none
 */
record YamlNode(Form form, int start, int end, String anchor, List<Entry> entries) {
    enum Form {
        PLAIN,
        SINGLE_QUOTED,
        DOUBLE_QUOTED,
        BLOCK_SCALAR,
        ALIAS,
        BLOCK_MAP,
        BLOCK_LIST,
        FLOW_MAP,
        FLOW_LIST
    }

    /**
     * @param start of the key, of the dash, or else of the item
     * @param key null in a list
     */
    record Entry(int start, @Nullable YamlNode key, YamlNode value) {}

    boolean isMap() {
        return form == Form.BLOCK_MAP || form == Form.FLOW_MAP;
    }

    boolean isList() {
        return form == Form.BLOCK_LIST || form == Form.FLOW_LIST;
    }

    boolean isFlow() {
        return form == Form.FLOW_MAP || form == Form.FLOW_LIST;
    }

    boolean isBlockCollection() {
        return form == Form.BLOCK_MAP || form == Form.BLOCK_LIST;
    }
}
