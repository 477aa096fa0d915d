package dev.roundtrip.renderer.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.chart.ChartFiles;
import dev.roundtrip.renderer.files.ManifestFile;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Handles the {@code crds/} folders of a chart and its subcharts. A dry run neither prints nor installs them. So this
 * class finds out which subcharts are enabled, and lets templates see the new kinds as {@code helm install} does.
 */
final class ChartCrds {
    private static final String MARKER = "templates/roundtrip-enabled-subchart.yaml";
    private static final String MARKER_KIND = "RoundtripEnabledSubchart";
    private static final Pattern HAS = Pattern.compile(
            "(?<=[\\s({])(?:\\$\\w*+)?+(?:\\.(?!Capabilities\\.)\\w++){0,5}\\.Capabilities\\.APIVersions\\.Has\\s+\"([\\w./-]+)\"");

    private final ChartFiles chart;
    private final List<String> charts;
    private final Map<String, List<RenderedObject>> byChart = new LinkedHashMap<>();
    private final List<String> skipped = new ArrayList<>();

    ChartCrds(ChartFiles chart) throws RenderException {
        this.chart = chart;
        this.charts = chart.charts();
        for (String prefix : charts) {
            List<RenderedObject> objects = new ArrayList<>();
            for (Map.Entry<String, byte[]> file : chart.files().entrySet()) {
                if (file.getKey().startsWith(prefix + "crds/") && file.getKey().matches("(?is).*\\.(ya?ml|json)")) {
                    RenderResult content = ManifestFile.read(chart.displayPath(file.getKey()), file.getValue());
                    objects.addAll(content.objects());
                    skipped.addAll(prefix.isEmpty() ? content.notices() : List.of());
                }
            }
            if (!objects.isEmpty()) {
                byChart.put(prefix, objects);
            }
        }
    }

    /** The prefixes of the charts that have CRDs. */
    Set<String> owners() {
        return byChart.keySet();
    }

    /** The chart for Helm: each subchart with CRDs prints a marker, and checks for the kinds of {@code enabled} are true. */
    ChartFiles prepare(Set<String> enabled) {
        Map<String, byte[]> prepared = new HashMap<>();
        Set<String> apis = apis(enabled);
        for (String path : apis.isEmpty() ? List.<String>of() : chart.templates()) {
            String text = chart.text(path);
            String answered = HAS.matcher(text)
                    .replaceAll(
                            asked -> apis.contains(asked.group(1)) ? "true" : Matcher.quoteReplacement(asked.group()));
            if (!answered.equals(text)) {
                prepared.put(path, answered.getBytes(UTF_8));
            }
        }
        for (String prefix : owners()) {
            if (!prefix.isEmpty()) {
                String marker = "{apiVersion: v1, kind: %s, metadata: {name: \"%d\"}}"
                        .formatted(MARKER_KIND, charts.indexOf(prefix));
                prepared.put(prefix + MARKER, marker.getBytes(UTF_8));
            }
        }
        return chart.with(prepared);
    }

    /** Whether a template checks for a kind that only a disabled subchart defines. */
    boolean asksForKindOutside(Set<String> enabled) {
        Set<String> absent = apis(owners());
        absent.removeAll(apis(enabled));
        return !absent.isEmpty()
                && chart.templates().stream()
                        .flatMap(path -> HAS.matcher(chart.text(path)).results())
                        .anyMatch(asked -> absent.contains(asked.group(1)));
    }

    /** The prefixes of the charts that have CRDs and are enabled, judging by the markers in {@code objects}. */
    Set<String> enabledIn(List<RenderedObject> objects) {
        Set<String> names = new HashSet<>();
        objects.stream()
                .filter(ChartCrds::isMarker)
                .forEach(marker -> names.add(marker.manifest().key().name()));
        Set<String> enabled = new HashSet<>(owners());
        enabled.removeIf(prefix -> !prefix.isEmpty() && !names.contains(String.valueOf(charts.indexOf(prefix))));
        return enabled;
    }

    static boolean isMarker(RenderedObject object) {
        return object.manifest().key().is("", MARKER_KIND);
    }

    /** The CRDs to deploy. As in Helm, the first of two {@code crds/} folders wins, and a template wins over both. */
    RenderResult of(Set<String> enabled, List<RenderedObject> templated) {
        Map<ObjectKey, RenderedObject> firsts = new LinkedHashMap<>();
        templated.forEach(object -> firsts.put(object.manifest().key(), object));
        List<RenderedObject> crds = new ArrayList<>();
        List<String> notices = new ArrayList<>(skipped);
        for (RenderedObject crd : objects(enabled)) {
            RenderedObject first = firsts.putIfAbsent(crd.manifest().key(), crd);
            if (first == null) {
                crds.add(new RenderedObject(crd.manifest(), crd.origin(), true));
            } else if (!first.manifest().equals(crd.manifest())) {
                notices.add("%s: skipped, because %s has %s too"
                        .formatted(crd.origin(), first.origin(), crd.manifest().key()));
            }
        }
        return new RenderResult(crds, notices);
    }

    private List<RenderedObject> objects(Set<String> enabled) {
        return byChart.entrySet().stream()
                .filter(owner -> enabled.contains(owner.getKey()))
                .flatMap(owner -> owner.getValue().stream())
                .toList();
    }

    private Set<String> apis(Set<String> enabled) {
        Set<String> apis = new HashSet<>();
        for (RenderedObject crd : objects(enabled)) {
            JsonNode spec = crd.manifest().tree().path("spec");
            for (JsonNode version : spec.path("versions")) {
                if (version.path("served").asBoolean(false)) {
                    String api = Json.text(spec, "group") + "/" + Json.text(version, "name");
                    apis.addAll(List.of(api, api + "/" + Json.text(spec, "names", "kind")));
                }
            }
        }
        return apis;
    }
}
