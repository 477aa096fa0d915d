package dev.roundtrip.renderer.template;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Rewrites the calls in one text to go through {@code functions.tpl}. It adds no lines, so Helm's line numbers stay
 * right.
 */
final class CallRewriter {
    private record Edit(int start, int end, String text) {}

    static final String STATE = "$roundtrip";

    private static final Set<String> RANDOM = Set.of(
            "randAlphaNum",
            "randAlpha",
            "randAscii",
            "randNumeric",
            "randBytes",
            "randInt",
            "uuidv4",
            "shuffle",
            "genPrivateKey");
    private static final Set<String> SALTED = Set.of("bcrypt", "htpasswd", "encryptAES");
    private static final Pattern CERTIFICATE = Pattern.compile("gen(?:CA|SignedCert|SelfSignedCert)(?:WithKey)?");
    private static final Set<String> HASHES = Set.of("sha1sum", "sha256sum", "sha512sum", "adler32sum");

    /** These functions cannot be reversed, so a random value that is piped through them is logged afterwards. */
    private static final Set<String> LOSSY =
            Set.of("lower", "upper", "title", "swapcase", "trunc", "substr", "nospace", "replace", "b32enc", "b64dec");

    private static final Set<String> PASSING = Set.of("b64enc", "toString", "quote", "trim", "date", "unixEpoch");

    private final List<Edit> edits = new ArrayList<>();
    private final String name;
    private final Instant now;
    private int count;

    /** @param name makes the ids of this text's calls unique */
    CallRewriter(String name, Instant now) {
        this.name = name;
        this.now = now;
    }

    /** A hash of the time counts, since some charts make a password that way. */
    static boolean generates(TemplateAction action, int position) {
        String word = action.word(position);
        return RANDOM.contains(word)
                || SALTED.contains(word)
                || CERTIFICATE.matcher(word).matches()
                || hashedBy(action, position).anyMatch(input -> isTime(action.word(input)));
    }

    /** A lookup whose kind is computed may be of a Secret too. */
    static boolean readsSecrets(TemplateAction action, int position) {
        String kind = action.literal(position + 1).isEmpty() ? "" : action.literal(position + 2);
        return action.word(position).equals("lookup") && (kind.isEmpty() || kind.equals("Secret"));
    }

    /** The name of the template that this token calls, or the empty string. */
    static String included(TemplateAction action, int position) {
        return Set.of("include", "template").contains(action.word(position)) ? action.literal(position + 1) : "";
    }

    /**
     * @param stateful the named templates that need the state
     * @param dynamic whether {@code tpl} may be given text that needs instrumenting
     */
    void rewrite(TemplateAction action, Set<String> stateful, boolean dynamic) {
        for (int i = 0; i < action.tokens().size(); i++) {
            String word = action.word(i);
            if (SALTED.contains(word)) {
                call(action, i, "list %s %s".formatted(STATE, site()), word);
            } else if (generates(action, i)) {
                boolean certificate = CERTIFICATE.matcher(word).matches();
                filter(action, i, certificate ? "certificate" : "random");
            } else if (readsSecrets(action, i)) {
                filter(action, i, "lookup");
            } else if (isTime(word) && !isHashed(action, i)) {
                // Freeze the time. Otherwise a timestamp would differ between two runs, and look like a secret.
                replace(
                        action,
                        i,
                        "(toDate \"2006-01-02T15:04:05.999999999Z07:00\" \"%s\")%s"
                                .formatted(now, word.substring("now".length())));
            } else if (word.equals("tpl") && dynamic) {
                call(action, i, "list", "tpl");
            } else if (word.equals("include") && stateful.contains(included(action, i))) {
                call(action, i, "list " + STATE, "include");
            }
        }
        if (action.word(0).equals("template") && stateful.contains(included(action, 0))) {
            replace(action, 0, "include \"roundtrip.include\" (list " + STATE);
            append(action, 1, action.tokens().size() == 2 ? " nil" : " (");
            append(action, action.tokens().size() - 1, action.tokens().size() == 2 ? ")" : "))");
        }
    }

    void insert(int at, String text) {
        edits.add(new Edit(at, at, text));
    }

    /** Returns {@code text} from {@code start} to {@code end}, with the edits applied. */
    String apply(String text, int start, int end) {
        StringBuilder edited = new StringBuilder();
        int at = start;
        edits.sort(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end));
        for (Edit edit : edits) {
            edited.append(text, at, edit.start()).append(edit.text());
            at = edit.end();
        }
        return edited.append(text, at, end).toString();
    }

    /** Gives the command's arguments to one of our functions instead. */
    private void call(TemplateAction action, int position, String list, String function) {
        if (action.beginsCommand(position)) {
            replace(action, position, list);
            append(action, action.lastOfCommand(position), " | include \"roundtrip.%s\"".formatted(function));
        }
    }

    /** Pipes the command's result through one of our functions. */
    private void filter(TemplateAction action, int position, String function) {
        String pipe = " | list %s %s | include \"roundtrip.%s\" | get %s".formatted(STATE, site(), function, STATE);
        if (!action.beginsCommand(position)) {
            replace(action, position, "(" + action.word(position) + pipe + ")");
        } else {
            append(
                    action,
                    function.equals("random") ? lastOfValue(action, position) : action.lastOfCommand(position),
                    pipe);
        }
    }

    /** The last token of a random call, including any irreversible functions that it is piped through. */
    private static int lastOfValue(TemplateAction action, int position) {
        int last = action.lastOfCommand(position);
        for (int end = last; action.word(end + 1).equals("|"); ) {
            String next = action.word(end + 2);
            if (!LOSSY.contains(next) && !HASHES.contains(next) && !PASSING.contains(next)) {
                break;
            }
            end = action.lastOfCommand(end + 2);
            last = PASSING.contains(next) ? last : end;
        }
        return last;
    }

    /** The positions of all that goes into the hash function at {@code position}, if there is one. */
    private static IntStream hashedBy(TemplateAction action, int position) {
        return HASHES.contains(action.word(position))
                ? IntStream.rangeClosed(action.firstOfPipeline(position), action.lastOfCommand(position))
                : IntStream.empty();
    }

    private static boolean isHashed(TemplateAction action, int position) {
        return IntStream.range(0, action.tokens().size())
                .flatMap(hash -> hashedBy(action, hash))
                .anyMatch(input -> input == position);
    }

    private static boolean isTime(String word) {
        return word.equals("now") || word.startsWith("now.");
    }

    private String site() {
        return "\"%s.%d\"".formatted(name, ++count);
    }

    private void replace(TemplateAction action, int position, String text) {
        TemplateAction.Token token = action.tokens().get(position);
        edits.add(new Edit(token.start(), token.end(), text));
    }

    private void append(TemplateAction action, int position, String text) {
        insert(action.tokens().get(position).end(), text);
    }
}
