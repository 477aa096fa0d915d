package dev.roundtrip.renderer.helm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.chart.ChartFiles;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderedObject;
import dev.roundtrip.renderer.substitute.Substitution;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Keeps variable substitution out of a chart's own text, where {@code ${DATA_DIR}} may belong to a shell script. */
public final class ChartText {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{#?+(\\w++)");
    private static final Pattern DOLLAR_TOKEN = Pattern.compile("\\$\\$|\\$\\{#?+\\w*+");
    private static final String HIDDEN_DOLLAR = "RoundtripHiddenDollarSign";

    private ChartText() {}

    /**
     * Refuses a chart whose templates or default values name a variable that is set, because its author expects that to
     * be replaced.
     *
     * @param substituted the labels of the values documents, which may include the chart's own values file
     */
    static void requireNoVariables(ChartFiles chart, Set<String> variables, Set<String> substituted)
            throws RenderException {
        List<String> files = chart.templatesAndDefaults()
                .filter(file -> !file.endsWith("/NOTES.txt") && !substituted.contains(chart.displayPath(file)))
                .toList();
        for (String file : files) {
            String text = chart.text(file);
            if (!text.contains(Substitution.MARKER)) {
                Stream<String> lines =
                        text.lines().filter(line -> !line.stripLeading().startsWith("#"));
                refuse(chart.displayPath(file), lines.flatMap(ChartText::named).filter(variables::contains));
            }
        }
    }

    /** The same check on a chart's output. This also covers its other files, and an output from the checkpoint. */
    static void requireNoVariables(RenderResult output, Predicate<String> isSet) throws RenderException {
        for (RenderedObject object : output.objects()) {
            Manifest manifest = object.manifest();
            if (manifest.mentions("${")) {
                List<String> names =
                        named(new String(manifest.json(), UTF_8)).filter(isSet).toList();
                if (!names.isEmpty() && !Substitution.isDisabled(manifest.tree())) {
                    refuse(object.origin(), names.stream());
                }
            }
        }
    }

    /** The variables that {@code text} refers to. */
    static Stream<String> named(String text) {
        return REFERENCE.matcher(text).results().map(found -> found.group(1));
    }

    /** Each {@code $$} in {@code text}, and the start of each expression, such as <code>${name</code>. */
    static Stream<String> dollarTokens(String text) {
        return DOLLAR_TOKEN.matcher(text).results().map(found -> found.group());
    }

    /** Hides a chart's {@link #dollarTokens} from substitution, except for the {@code visible} ones. */
    public static RenderResult hide(RenderResult output, Set<String> visible) {
        return rewrite(
                output,
                "$",
                text -> DOLLAR_TOKEN
                        .matcher(text)
                        .replaceAll(token -> Matcher.quoteReplacement(
                                visible.contains(token.group())
                                        ? token.group()
                                        : token.group().replace("$", HIDDEN_DOLLAR))));
    }

    public static RenderResult show(RenderResult hidden) {
        return rewrite(hidden, HIDDEN_DOLLAR, text -> text.replace(HIDDEN_DOLLAR, "$"));
    }

    private static RenderResult rewrite(RenderResult rendering, String mark, UnaryOperator<String> change) {
        List<RenderedObject> objects = rendering.objects().stream()
                .map(object -> object.manifest().mentions(mark)
                        ? object.with(Manifest.of((ObjectNode) Json.parse(
                                change.apply(new String(object.manifest().json(), UTF_8)))))
                        : object)
                .toList();
        Set<DerivedValue> derived = rendering.derived().stream()
                .map(place -> new DerivedValue(
                                place.object(),
                                place.path(),
                                place.text(),
                                place.parts().stream().map(change).toList())
                        .rewritten(place.object(), change.apply(place.text())))
                .collect(Collectors.toSet());
        return new RenderResult(objects, rendering.notices(), rendering.secrets(), derived);
    }

    private static void refuse(String file, Stream<String> names) throws RenderException {
        String name = names.findFirst().orElse(null);
        if (name != null) {
            throw new RenderException(
                    ("%s: the chart's own text names the variable %s, but variables are replaced only in"
                                    + " a chart's values. Write ${%2$s} in spec.helm.values or in a file of spec.helm.valuesFiles,"
                                    + " and read it from .Values. If the chart means a variable of its own, rename the GitSync's")
                            .formatted(file, name));
        }
    }
}
