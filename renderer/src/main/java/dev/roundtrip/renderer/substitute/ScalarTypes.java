package dev.roundtrip.renderer.substitute;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Step;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.renderer.manifest.YamlScalars;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Decides whether a scalar is text, a number, a boolean or null once its variables are replaced. */
final class ScalarTypes {
    private static final Set<String> MAPS_OF_TEXT =
            Set.of("labels", "annotations", "matchLabels", "nodeSelector", "substitute");
    private static final Set<String> LISTS_OF_TEXT = Set.of("args", "command");
    private static final Set<String> PAYLOADS = Set.of("data", "stringData", "binaryData");

    /** As a number, the password 0123 would be 83, and an image's tag 1.10 would be 1.1. A VLAN's tag is a number. */
    private static final Pattern PASSWORD = Pattern.compile("(?i:password|passwd|passphrase)$");

    private static final Pattern TAG = Pattern.compile("^tag$|Tag$");

    private ScalarTypes() {}

    /** @param holdsData whether the object is a ConfigMap or a Secret */
    static JsonNode read(Envsubst.Expanded expanded, FieldPath path, boolean holdsData) {
        String text = expanded.text();
        if (expanded.shape() == Envsubst.Shape.QUOTED || (expanded.shape() == Envsubst.Shape.WHOLE && isQuoted(text))) {
            return Json.string(text(expanded));
        }
        JsonNode value = YamlScalars.resolve(text);
        boolean complete = expanded.shape() == Envsubst.Shape.WHOLE
                ? !value.isNumber() || Double.isFinite(value.doubleValue())
                : !value.isNull() && value.asString().equals(text);
        boolean wantsText = takesOnlyText(path, holdsData) || (!value.isBoolean() && isNoNumber(path, text));
        return complete && !wantsText ? value : Json.string(text);
    }

    private static boolean isNoNumber(FieldPath path, String text) {
        if (TAG.matcher(path.lastField()).find()) {
            // Helm prints a number of more than six digits with an exponent.
            return path.toString().toLowerCase(Locale.ROOT).contains("image") || !text.matches("0|[1-9][0-9]{0,5}");
        }
        return PASSWORD.matcher(path.lastField()).find();
    }

    /** The value as text, without any quotes that came from a variable. */
    static String text(Envsubst.Expanded expanded) {
        String text = expanded.text();
        return switch (expanded.shape()) {
            case QUOTED -> text.substring(1, text.length() - 1);
            case WHOLE -> isQuoted(text) ? unquoted(text) : text;
            case MIXED -> text;
        };
    }

    private static boolean isQuoted(String text) {
        return text.length() >= 2
                && (text.startsWith("\"") || text.startsWith("'"))
                && text.endsWith(text.substring(0, 1))
                && text.lines().count() == 1;
    }

    /**
     * Also parses the text inside brackets, where anything after the closing quote is noticed and not dropped as a
     * comment.
     */
    private static String unquoted(String text) {
        try {
            JsonNode list = YamlReader.read("a variable", ("[" + text + "]").getBytes(UTF_8));
            boolean closed = YamlReader.read("a variable", text.getBytes(UTF_8)).equals(list.path(0));
            return closed && list.size() == 1 && list.path(0).isString()
                    ? list.path(0).stringValue()
                    : text;
        } catch (YamlException _) {
            return text;
        }
    }

    /** The API server refuses a number or a boolean at these places, and drops a null. */
    private static boolean takesOnlyText(FieldPath path, boolean holdsData) {
        List<Step> steps = path.steps();
        if (steps.size() < 2) {
            return false;
        }
        String parent = path.parent().lastField();
        String field = path.lastField();
        if (field.isEmpty()) {
            return LISTS_OF_TEXT.contains(parent);
        }
        return MAPS_OF_TEXT.contains(parent)
                || (holdsData && steps.size() == 2 && PAYLOADS.contains(parent))
                || (parent.equals("metadata") && (field.equals("name") || field.equals("namespace")))
                || (field.equals("value")
                        && parent.isEmpty()
                        && path.parent().parent().lastField().equals("env"));
    }
}
