package dev.roundtrip.renderer.manifest;

import java.io.ByteArrayOutputStream;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.io.IOContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLFactory;
import tools.jackson.dataformat.yaml.YAMLGenerator;
import tools.jackson.dataformat.yaml.util.StringQuotingChecker;

/**
 * Writes YAML in the plain style that kubectl prints, with sorted keys and no folded lines. Equal values give equal
 * bytes, which kubectl and {@link YamlReader} read back as those values.
 */
public final class YamlWriter {
    private static final DumpSettings SETTINGS = DumpSettings.builder()
            .setDefaultFlowStyle(FlowStyle.BLOCK)
            .setSplitLines(false)
            .build();
    private static final YAMLFactory FACTORY = new Factory();

    private YamlWriter() {}

    public static byte[] write(JsonNode value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = FACTORY.createGenerator(ObjectWriteContext.empty(), text)) {
            write(value, out);
        }
        return YamlStyle.escapeInvisibles(text.toString()).getBytes(StandardCharsets.UTF_8);
    }

    /** Several documents, with a line of {@code ---} between each two. */
    public static byte[] writeAll(Stream<? extends JsonNode> values) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        values.forEachOrdered(value -> {
            all.writeBytes((all.size() == 0 ? "" : "---\n").getBytes(StandardCharsets.UTF_8));
            all.writeBytes(write(value));
        });
        return all.toByteArray();
    }

    private static void write(JsonNode value, JsonGenerator out) {
        switch (value.getNodeType()) {
            case OBJECT -> {
                out.writeStartObject();
                value.propertyStream().sorted(Map.Entry.comparingByKey()).forEachOrdered(member -> {
                    out.writeName(member.getKey());
                    write(member.getValue(), out);
                });
                out.writeEndObject();
            }
            case ARRAY -> {
                out.writeStartArray();
                value.forEach(item -> write(item, out));
                out.writeEndArray();
            }
            case NUMBER -> out.writeNumber(YamlStyle.number(value));
            case BOOLEAN -> out.writeBoolean(value.booleanValue());
            case NULL, MISSING -> out.writeNull();
            default -> out.writeString(value.asString());
        }
    }

    /** Jackson's quoting hook is not asked about a string of several lines, so the generator itself is adapted. */
    private static final class Factory extends YAMLFactory {
        @Override
        protected YAMLGenerator _createGenerator(ObjectWriteContext context, IOContext io, Writer out) {
            StringQuotingChecker unused = StringQuotingChecker.Default.instance();
            return new YAMLGenerator(context, io, _streamWriteFeatures, 0, unused, out, null, SETTINGS) {
                @Override
                protected void _writeScalar(String value, String type, ScalarStyle style) {
                    super._writeScalar(value, type, type.equals("string") ? YamlStyle.of(value) : style);
                }
            };
        }
    }
}
