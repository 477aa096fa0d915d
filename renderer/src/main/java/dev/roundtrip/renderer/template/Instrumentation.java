package dev.roundtrip.renderer.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Rewrites a chart's templates to log their random calls and Secret lookups, and to accept {@link CallOverrides}. Apart
 * from the log, they print the same as the originals.
 *
 * <p>Go templates have no global variables. So each file creates a state object, and wraps it into the argument of the
 * named templates that need it.
 */
public final class Instrumentation {
    /** Where {@link #functions} belongs in the chart. */
    public static final String FUNCTIONS = "templates/_roundtrip.tpl";

    /** @param name the name of a named template, or empty for the rest of the file */
    private record Body(String name, TemplateAction opening, List<TemplateAction> actions) {}

    private static final Set<String> OPENING = Set.of("if", "range", "with", "define", "block");
    private static final String UNWRAP = ("{{ %1$s := dict }}{{ if include \"roundtrip.hasState\" . }}"
                    + "{{ %1$s = index . 1 }}{{ $ = index . 2 }}"
                    + "{{ else }}{{ include \"roundtrip.enter\" (list %1$s $ \"\") }}{{ end }}{{ range list $")
            .formatted(CallRewriter.STATE);

    private final SortedMap<String, String> templates;
    private final Map<String, List<Body>> bodies = new HashMap<>();
    private final SortedMap<String, TemplateAction> snippets = new TreeMap<>();
    private final Instant now;

    /**
     * @param templates by their paths
     * @param texts the values and other files, any of which a template may give to {@code tpl}
     */
    public Instrumentation(Map<String, String> templates, Collection<String> texts, Instant now) {
        this.templates = new TreeMap<>(templates);
        this.now = now;
        templates.forEach((path, text) -> bodies.put(path, bodiesOf(text)));
        for (String text : texts) {
            TemplateAction.allIn(text).stream()
                    .filter(action -> has(action, CallRewriter::generates) || has(action, CallRewriter::readsSecrets))
                    .map(action -> text.substring(action.start(), action.end()))
                    .forEach(snippet ->
                            snippets.put(snippet, TemplateAction.allIn(snippet).getFirst()));
        }
    }

    /** Whether two runs with the same inputs may differ. */
    public boolean generates() {
        return anywhere(CallRewriter::generates);
    }

    public boolean readsSecrets() {
        return anywhere(CallRewriter::readsSecrets);
    }

    /** The rewritten templates, by their paths. */
    public Map<String, String> templates() {
        Set<String> stateful = stateful();
        Map<String, String> rewritten = new HashMap<>();
        templates.forEach((path, text) -> rewritten.put(path, rewrite("f" + rewritten.size(), path, text, stateful)));
        return rewritten;
    }

    /** The file that the rewritten templates call. */
    public String functions(CallOverrides overrides) throws IOException {
        ObjectNode rewrites = Json.object();
        ArrayNode rules = rewrites.putArray("rules");
        snippets.forEach((snippet, action) -> {
            CallRewriter rewriter = new CallRewriter("t" + rules.size(), now);
            rewriter.rewrite(action, Set.of(), false);
            // toYaml may have folded the line by the time that tpl gets it.
            String pattern = snippet.replaceAll("\\p{Punct}", "\\\\$0").replaceAll("\\s+", "\\\\s+");
            rules.addObject()
                    .put("pattern", ByteStrings.encode(ByteStrings.of(pattern)))
                    .put("action", ByteStrings.encode(ByteStrings.of(rewriter.apply(snippet, 0, snippet.length()))));
        });
        String library =
                IOUtils.toString(Objects.requireNonNull(Instrumentation.class.getResource("functions.tpl")), UTF_8);
        return library + constant("choices", overrides.json()) + constant("rewrites", rewrites);
    }

    private String rewrite(String file, String path, String text, Set<String> stateful) {
        CallRewriter rewriter = new CallRewriter(file, now);
        for (Body body : bodies.getOrDefault(path, List.of())) {
            if (stateful.contains(body.name())) {
                TemplateAction closing = body.actions().getLast();
                rewriter.insert(body.opening().end(), UNWRAP + (body.opening().trimsAfter() ? " -}}" : " }}"));
                rewriter.insert(closing.start(), closing.trimsBefore() ? "{{- end }}" : "{{ end }}");
            }
            body.actions().forEach(action -> rewriter.rewrite(action, stateful, !snippets.isEmpty()));
        }
        String rewritten = rewriter.apply(text, 0, text.length());
        // Helm drops a byte order mark only at the start of a file.
        return "{{ %1$s := dict }}{{ include \"roundtrip.enter\" (list %1$s $ \"%2$s\") }}"
                        .formatted(CallRewriter.STATE, file)
                + rewritten.replaceFirst("^\uFEFF", "")
                + "{{ include \"roundtrip.leave\" %s }}".formatted(CallRewriter.STATE);
    }

    /** The named templates that generate values or look up Secrets, directly or through an include. */
    private Set<String> stateful() {
        Map<String, Set<String>> callers = new HashMap<>();
        Deque<String> queue = new ArrayDeque<>();
        for (Body body : bodies.values().stream().flatMap(List::stream).toList()) {
            for (TemplateAction action : body.actions()) {
                for (int i = 0; i < action.tokens().size(); i++) {
                    callers.computeIfAbsent(CallRewriter.included(action, i), _ -> new HashSet<>())
                            .add(body.name());
                    if (CallRewriter.generates(action, i) || CallRewriter.readsSecrets(action, i)) {
                        queue.add(body.name());
                    }
                }
            }
        }
        Set<String> stateful = new HashSet<>();
        while (!queue.isEmpty()) {
            String name = queue.remove();
            if (!name.isEmpty() && stateful.add(name)) {
                queue.addAll(callers.getOrDefault(name, Set.of()));
            }
        }
        return stateful;
    }

    /**
     * Splits a file into its named templates and the rest. A template with no {@code end} is left out; Helm refuses it
     * anyway.
     */
    private static List<Body> bodiesOf(String text) {
        List<Body> complete = new ArrayList<>();
        Deque<Body> open = new ArrayDeque<>();
        Deque<Boolean> named = new ArrayDeque<>();
        Body file = new Body("", new TemplateAction(0, 0, false, false, List.of()), new ArrayList<>());
        open.push(file);
        for (TemplateAction action : TemplateAction.allIn(text)) {
            String keyword = action.word(0);
            open.element().actions().add(action);
            if (OPENING.contains(keyword)) {
                named.push(keyword.equals("define") || keyword.equals("block"));
                if (named.element()) {
                    open.push(new Body(action.literal(1), action, new ArrayList<>()));
                }
            } else if (keyword.equals("end") && !named.isEmpty() && named.pop()) {
                complete.add(open.pop());
            }
        }
        complete.add(file);
        return complete;
    }

    private boolean anywhere(BiPredicate<TemplateAction, Integer> site) {
        return snippets.values().stream().anyMatch(action -> has(action, site))
                || bodies.values().stream()
                        .flatMap(List::stream)
                        .flatMap(body -> body.actions().stream())
                        .anyMatch(action -> has(action, site));
    }

    private static boolean has(TemplateAction action, BiPredicate<TemplateAction, Integer> site) {
        return IntStream.range(0, action.tokens().size()).anyMatch(position -> site.test(action, position));
    }

    private static String constant(String name, ObjectNode json) {
        return "{{ define \"roundtrip.%s\" }}%s{{ end }}\n".formatted(name, Json.print(json));
    }
}
