package dev.roundtrip.renderer.sops;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.files.ManifestFile;
import dev.roundtrip.renderer.limits.MemoryBudget;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.TextFiles;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.SecretValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The input of one {@code sops} run: a file, or those documents of a YAML file that were encrypted together.
 *
 * <p>All keys but age keys are removed from its metadata. With a KMS or Vault key, {@code sops} would call the address
 * in the file, or ask the machine's metadata service for the controller's own credentials.
 */
public record SopsPart(Format format, String text) {
    enum Format {
        YAML,
        JSON,
        DOTENV,
        INI,
        BINARY,
        /** Documents that are not encrypted, beside some that are. */
        CLEAR
    }

    private static final Pattern SETTING = Pattern.compile(
            "age|key_groups|shamir_threshold|lastmodified|mac|mac_only_encrypted|version|(un)?encrypted_\\w+");
    private static final Pattern SEPARATOR = Pattern.compile("(?m)^---.*\n");
    private static final Pattern YAML_METADATA = Pattern.compile("(?ms)^sops:.*?(?=^[^\\s#]|\\z)");
    private static final Pattern DOTENV_METADATA = Pattern.compile("(?m)^[^\\S\n]*+sops_[^=]*");
    private static final Pattern INI_METADATA = Pattern.compile("(?s)\\[sops].*");

    /** The separators in a flattened metadata name, except those that lead to an age key. */
    private static final Pattern FOREIGN_STEP =
            Pattern.compile("(?<!age|key_groups)__list_|(?<!(?:age|key_groups)__list_\\d{1,3})__map_");

    /** The MAC covers the order of the values, so this mapper does not sort keys. */
    private static final JsonMapper IN_ORDER = new JsonMapper();

    /** The parts of a file in order, or none if nothing in it is encrypted. */
    static List<SopsPart> of(String file, byte[] bytes) throws RenderException {
        boolean marked = MemoryBudget.borrow(
                file, 3L * bytes.length, () -> TextFiles.decode(bytes).contains(SecretValues.SOPS_CIPHERTEXT));
        return marked ? MemoryBudget.parsing(file, bytes, () -> ofMarked(file, TextFiles.toUtf8(bytes))) : List.of();
    }

    private static List<SopsPart> ofMarked(String file, byte[] utf8) throws RenderException {
        String text = new String(utf8, UTF_8).replace("\r\n", "\n");
        if (Pattern.compile("(?m)^sops_mac=ENC\\[").matcher(text).find()) {
            return List.of(new SopsPart(Format.DOTENV, hideOtherKeyTypes(DOTENV_METADATA, text)));
        }
        if (Pattern.compile("(?ms)\\A(?>.*?^\\[sops]$).*^mac *= *ENC\\[")
                .matcher(text)
                .find()) {
            return List.of(new SopsPart(Format.INI, hideOtherKeyTypes(INI_METADATA, text)));
        }
        if (json(text) instanceof ObjectNode object) {
            return SecretValues.hasSopsMetadata(object) ? List.of(json(file, object)) : List.of();
        }
        List<SopsPart> parts = yaml(file, text);
        return parts.stream().allMatch(part -> part.format() == Format.CLEAR) ? List.of() : parts;
    }

    private static JsonNode json(String text) {
        try {
            return text.stripLeading().startsWith("{") ? Json.parseUntrusted(text) : Json.ABSENT;
        } catch (JacksonException _) {
            return Json.ABSENT;
        }
    }

    private static SopsPart json(String file, ObjectNode object) throws RenderException {
        object.set("sops", ageOnly(object.path("sops")));
        requireAgeOnly(file, object);
        boolean binary = !file.endsWith(".json")
                && object.path("data").isString()
                && Set.of("data", "sops").containsAll(object.propertyNames());
        return new SopsPart(binary ? Format.BINARY : Format.JSON, IN_ORDER.writeValueAsString(object));
    }

    private static List<SopsPart> yaml(String file, String text) throws RenderException {
        List<SopsPart> parts = new ArrayList<>();
        JsonNode previous = Json.ABSENT;
        for (String written : SEPARATOR.split(text.endsWith("\n") ? text : text + "\n", -1)) {
            JsonNode document = document(file, written, text);
            if (!SecretValues.hasSopsMetadata(document)) {
                parts.add(new SopsPart(Format.CLEAR, written));
                previous = Json.ABSENT;
                continue;
            }
            JsonNode metadata = ageOnly(document.path("sops"));
            String safe = YAML_METADATA.matcher(written).replaceAll("") + "sops: " + Json.print(metadata) + "\n";
            safe = metadata.equals(document.path("sops")) ? written : safe;
            requireAgeOnly(file, document(file, safe, text));
            String before = metadata.equals(previous) ? parts.removeLast().text() + "---\n" : "";
            parts.add(new SopsPart(Format.YAML, before + safe));
            previous = metadata;
        }
        return parts;
    }

    private static JsonNode document(String file, String written, String wholeFile) throws RenderException {
        try {
            return YamlReader.read(file, written.getBytes(UTF_8));
        } catch (YamlException e) {
            if (!YAML_METADATA.matcher(written).find()) {
                return Json.ABSENT;
            }
            // Parsing the whole file throws the error with the right line number.
            ManifestFile.documents(file, wholeFile.getBytes(UTF_8));
            throw new RenderException(file + ": " + e.problem());
        }
    }

    private static JsonNode ageOnly(JsonNode metadata) {
        ObjectNode kept = Json.object();
        metadata.forEachEntry((name, value) -> {
            if (name.equals("key_groups")) {
                value.forEach(group -> kept.withArrayProperty(name).add(ageOnly(group)));
            } else if (SETTING.matcher(name).matches()) {
                kept.set(name, value);
            }
        });
        return kept;
    }

    private static void requireAgeOnly(String file, JsonNode document) throws RenderException {
        JsonNode metadata = document.path("sops");
        if (!metadata.equals(ageOnly(metadata))
                || document.propertyNames().stream()
                                .filter("sops"::equalsIgnoreCase)
                                .count()
                        > 1) {
            throw new RenderException(file + ": its sops field is not as sops writes it. Encrypt the file again");
        }
    }

    /** Renames all metadata that is not for age to names that {@code sops} ignores. */
    private static String hideOtherKeyTypes(Pattern metadata, String text) {
        return metadata.matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        FOREIGN_STEP.matcher(found.group()).replaceAll("_unused_")));
    }
}
