package dev.roundtrip.renderer;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.SemverRange;
import java.net.URI;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds the releases of charts. Keep an instance for polling: it downloads an index only when that has changed. */
public final class ChartVersions {
    private static final Pattern EXACT = Pattern.compile("v?\\d+\\.\\d+\\.\\d+(-[\\w.-]+)?(\\+[\\w.-]+)?");
    private static final int REMEMBERED_INDEXES = 64;

    private final LinkedHashMap<List<Object>, ChartIndex> indexes = new LinkedHashMap<>();

    /**
     * The highest release that {@code range} admits. An exact version is given back with no request.
     *
     * @param range as Helm reads it; empty for any release but a prerelease
     * @throws RenderException if there is none, or the repository cannot be read
     */
    public String newest(String repository, String name, String range, RepositoryCredentials credentials)
            throws RenderException {
        return newest(new ChartHttp(ChartAddress.of(repository, name), credentials), range);
    }

    /** Whether {@code range} is one version, so that there is nothing to poll for. */
    public static boolean isExact(String range) {
        return EXACT.matcher(range.strip()).matches();
    }

    String newest(ChartHttp http, String range) throws RenderException {
        if (isExact(range)) {
            return range.strip();
        }
        SemverRange parsed = parse(http, range);
        return highest(
                http,
                parsed,
                range,
                http.address().isRegistry()
                        ? new Registry(http).versions()
                        : index(http).urls().keySet());
    }

    /** Where the index says that {@code version} lies. As for Helm, it may be listed with or without a {@code v}. */
    String locate(ChartHttp http, String version) throws RenderException {
        Map<String, String> urls = index(http).urls();
        return urls.getOrDefault(
                urls.containsKey(version) ? version : highest(http, parse(http, version), version, urls.keySet()), "");
    }

    private static SemverRange parse(ChartHttp http, String range) throws RenderException {
        try {
            return SemverRange.parse(range.isBlank() ? "*" : range);
        } catch (GitException e) {
            throw new RenderException(http.address() + ": " + e.getMessage());
        }
    }

    private static String highest(ChartHttp http, SemverRange parsed, String range, Collection<String> versions)
            throws RenderException {
        if (versions.isEmpty()) {
            throw http.failure("the repository has no such chart. Check its name");
        }
        String newest = parse(http, "*").highest(versions).orElse(Collections.max(versions));
        return parsed.highest(versions)
                .orElseThrow(
                        () -> http.failure("no version matches %s; the newest is %s. Correct the version, or publish it"
                                .formatted(range, newest)));
    }

    private synchronized ChartIndex index(ChartHttp http) throws RenderException {
        List<Object> key = List.of(http.address(), http.credentials());
        ChartIndex known = indexes.get(key);
        Map<String, String> headers = new HashMap<>(Map.of("Accept", "*/*", "Accept-Encoding", "gzip"));
        if (known != null && !known.etag().isEmpty()) {
            headers.put("If-None-Match", known.etag());
        }
        IndexReader reader = new IndexReader(http);
        ChartHttp.Answer answer =
                http.get(URI.create(http.address().repository() + "/index.yaml"), http.basicLogin(), headers, reader);
        if (known != null && answer.status == 304) {
            return known;
        }
        http.require(answer, "index.yaml");
        ChartIndex index = new ChartIndex(reader.urls(), answer.header("ETag"));
        indexes.putLast(key, index);
        if (indexes.size() > REMEMBERED_INDEXES) {
            indexes.pollFirstEntry();
        }
        return index;
    }
}
