package dev.roundtrip.controller.plan.model;

import dev.roundtrip.renderer.manifest.Glob;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** The tools that are known by their field manager's name, from {@code field-managers.yaml}, which explains each column. */
public final class KnownManagers {
    enum Kind {
        PERSON,
        DEPLOYER,
        EITHER
    }

    record Tool(String title, Kind kind, String declares, List<String> names, List<String> operatorOf, String source) {
        boolean appliesManifests(boolean applies) {
            return declares.equals("always") || (applies && declares.equals("applying"));
        }
    }

    /** @param of the title of the one tool whose mark it is, or empty */
    record Bookkeeping(List<String> keys, String of, String source) {}

    private static final JsonNode TABLE = load();

    static final List<Tool> TOOLS = TABLE.path("managers")
            .valueStream()
            .map(row -> new Tool(
                    Json.text(row, "tool"),
                    Kind.valueOf(Json.text(row, "role").toUpperCase(Locale.ROOT)),
                    Json.text(row, "declares"),
                    strings(row, "names"),
                    strings(row, "operatorOf"),
                    Json.text(row, "source")))
            .toList();

    static final List<Bookkeeping> BOOKKEEPING = TABLE.path("bookkeeping")
            .valueStream()
            .map(row -> new Bookkeeping(strings(row, "keys"), Json.text(row, "of"), Json.text(row, "source")))
            .toList();

    /** A name, and then any of a version, a platform, {@code .exe} and a remark in brackets. */
    private static final Pattern DECORATED = Pattern.compile("(.{1,128}?)(?:[ _.-]?v?[0-9][0-9.]{0,40}?(?:_x[0-9])?)?"
            + "(?:[-_](?:linux|darwin|windows)[-_][a-z0-9]+)?(?:\\.exe)?(?: \\(.*)?");

    /** The API server takes no longer name. */
    private static final int LONGEST_NAME = 128;

    /** A name is looked up for each field. Clients choose their names, so the cache needs a limit. */
    private static final int MOST_CACHED = 1000;

    private static final Map<String, Optional<Tool>> CACHE = new ConcurrentHashMap<>();

    private KnownManagers() {}

    static Optional<Tool> find(String manager) {
        if (manager.length() > LONGEST_NAME) {
            return Optional.empty();
        }
        if (CACHE.size() > MOST_CACHED) {
            CACHE.clear();
        }
        return CACHE.computeIfAbsent(manager, _ -> {
            Matcher decorated = DECORATED.matcher(manager);
            return named(manager).or(() -> decorated.matches() ? named(decorated.group(1)) : Optional.empty());
        });
    }

    /** @param key of a label or an annotation */
    public static boolean isBookkeeping(String key, String manager) {
        String tool = find(manager).map(Tool::title).orElse("");
        return BOOKKEEPING.stream()
                .filter(row -> row.of().isEmpty() || row.of().equals(tool))
                .anyMatch(row -> matches(row.keys(), key));
    }

    private static Optional<Tool> named(String name) {
        return TOOLS.stream().filter(tool -> matches(tool.names(), name)).findFirst();
    }

    private static boolean matches(List<String> patterns, String text) {
        return patterns.stream().anyMatch(pattern -> Glob.matches(pattern, text));
    }

    private static List<String> strings(JsonNode row, String column) {
        return row.path(column).valueStream().map(JsonNode::asString).toList();
    }

    private static JsonNode load() {
        String file = "field-managers.yaml";
        try (InputStream table = Objects.requireNonNull(KnownManagers.class.getResourceAsStream(file))) {
            return YamlReader.read(file, table.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
