package dev.roundtrip.writeback.secret;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Tells {@code DB_PASSWORD} and {@code apiToken} from {@code passwordSecretRef} and {@code tokenExpirationSeconds}. */
public final class SecretNames {
    /** What a name says about its value. */
    private enum Verdict {
        SECRET,
        /** Secret unless the value is a file's path, as in {@code GOOGLE_APPLICATION_CREDENTIALS}. */
        SECRET_OR_PATH,
        /** Secret unless the value names a key of a Secret, as an ExternalSecret's {@code secretKey} does. */
        SECRET_OR_KEY_NAME,
        /** Secret unless the value is a word or an object's name, as in {@code auth: oidc} or {@code secret: db-tls}. */
        SECRET_OR_NAME,
        /** Secret unless the value is one word, as in {@code AUTH=ldap}. */
        SECRET_OR_WORD,
        /** Secret only if the value looks generated, which tells {@code STRIPE_KEY} from {@code topologyKey}. */
        SECRET_IF_GENERATED,
        NONE
    }

    private static final Pattern HINT = Pattern.compile(
            "(?i)pass|pw|token|secret|key|cred|auth|salt|pepper|cookie|psk|pat$|pin$|bearer|jwt|mnemonic");
    private static final Pattern BETWEEN_WORDS =
            Pattern.compile("[^A-Za-z]++|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})");
    private static final Pattern SECRET_WORD = Pattern.compile(
            "(?:password|passwd|passphrase|passcode|token|mnemonic|(?:db|admin|root|user|bind|require)(?:pass|pwd?)"
                    + "|(?:api|secret|private|access|master|license|auth|signing|encryption)key"
                    + "|(?:client|app|api|jwt|webhook|shared)secret|masterauth)s?$");
    private static final Set<String> BEFORE_KEY = words("""
            api secret access private signing encryption master license licence account auth shared app application \
            hmac subscription integration admin unseal client consumer webhook cipher aes jwt""");
    private static final Set<String> BEFORE_SECRET = words("""
            client jwt session shared signing app api hmac oauth cookie consumer webhook hook csrf totp otp encryption \
            master key token""");

    /** Before {@code key}, these say that it is public, lies in a key service, or is only a key's name. */
    private static final Set<String> BEFORE_PLAIN_KEY = words("""
            public pub kms crypto host topology partition sort hash range cache idempotency label annotation password \
            token username user object bucket site publishable""");

    /** Before {@code secret}, these say that the value is the name of a Secret. */
    private static final Set<String> BEFORE_SECRET_NAME =
            words("existing pull tls ca cert certificate credentials connection auth config target source");

    private static final Set<String> CONTENT = words("value string text data content json base");

    /** A name that ends in one of these describes or refers to a secret, and does not hold one. */
    private static final Set<String> ABOUT = words("""
            name names namespace ref refs reference secret secrets key keys selector file files filename path paths \
            dir url uri endpoint id ids arn seconds minutes hours days ms ttl expiration expiry expires lifetime \
            duration timeout interval period time timestamp date at used since age type kind mode method methods \
            policy format algorithm encryption length size count limit enabled disabled required audience audiences \
            issuer header version status source provider env field attribute claim scope scopes prefix command \
            description template strategy authentication rotation validity location volume mount role controller domain domains""");

    /** A name that ends in one of these holds an identifier or something public, however random it looks. */
    private static final Set<String> IDENTIFIER = words("""
            id ids uid uids uuid guid identifier identifiers arn arns name names namespace ref reference link handle \
            image images tag tags digest digests sha hash hashes checksum md commit revision rev version etag \
            fingerprint thumbprint thumbprints serial build generation bundle cert certs certificate certificates crt \
            ca csr pub integrity identity holder""");

    private static final Pattern PUBLIC =
            Pattern.compile("(?i)checksum|thumbprint|public.?key|authorized.?keys|known.?hosts|host.?key|kms");

    /** Identifiers that are credentials: that of a session, and the secret half of a Vault AppRole. */
    private static final Pattern SECRET_IDENTIFIER = Pattern.compile("(?i)(?:session|secret).?id$");

    /** A switch, a placeholder or a reference to a variable is no secret, whatever its name. */
    private static final Pattern PLACEHOLDER = Pattern.compile(
            "(?i:|true|false|null|none|enabled|disabled|required|optional)|\\$\\(\\w++\\)|\\$\\{\\w++}|\\$[A-Z]++_[A-Z_]++|\\{\\{[^{}]*+}}"
                    + "|<[A-Za-z _-]++>|\\*++|\\.{3}|\\{}|\\[]|arn:aws[\\w:/+=.@!-]++");

    private static final Pattern PATH = Pattern.compile("(?:file://|[.~])?/[a-z.][a-z0-9._-]*+/[\\w./-]++");
    private static final Pattern KEY_NAME = Pattern.compile(
            "(?i)(?!.*secret)[a-z_.-]{0,40}(?:password|token|key|user|username|host|port|url|uri|id|crt|json)");
    private static final Pattern OBJECT_NAME = Pattern.compile(
            "[A-Za-z]{1,24}+|oauth2|x509|md5|[a-z][a-z0-9]{0,15}+[-./_][a-z0-9./_-]++|(?:projects/|https?://)\\S++");
    private static final Pattern WORD = Pattern.compile("[A-Za-z]{1,24}+|oauth2|x509|md5|\\d");
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private SecretNames() {}

    /** Whether some value could be a secret for having this name. */
    static boolean mayBeSecret(String name) {
        return verdict(name) != Verdict.NONE;
    }

    public static boolean isSecret(String name, String value) {
        Verdict verdict = verdict(name);
        if (verdict == Verdict.NONE || PLACEHOLDER.matcher(value).matches()) {
            return false;
        }
        return switch (verdict) {
            case SECRET -> true;
            case SECRET_OR_PATH -> !PATH.matcher(value).matches();
            case SECRET_OR_KEY_NAME -> !KEY_NAME.matcher(value).matches();
            case SECRET_OR_NAME ->
                !PATH.matcher(value).matches() && (!OBJECT_NAME.matcher(value).matches() || looksGenerated(value));
            case SECRET_OR_WORD -> !WORD.matcher(value).matches() || looksGenerated(value);
            case SECRET_IF_GENERATED -> looksGenerated(value);
            case NONE -> false;
        };
    }

    /** Whether random-looking text under this name is an identifier, a hash or a public key. */
    static boolean isIdentifier(String name) {
        return (IDENTIFIER.contains(lastWord(name)) || PUBLIC.matcher(name).find())
                && !SECRET_IDENTIFIER.matcher(name).find();
    }

    /** In lower case. */
    static String lastWord(String name) {
        List<String> words = split(local(name));
        return words.isEmpty() ? "" : words.getLast();
    }

    private static boolean looksGenerated(String value) {
        return UUID.matcher(value).matches() || (!value.contains("/") && RandomText.hasGeneratedWord(value));
    }

    private static Verdict verdict(String name) {
        if (!HINT.matcher(name).find() || name.startsWith("checksum/")) {
            return Verdict.NONE;
        }
        String local = local(name);
        List<String> words = split(local);
        if (words.isEmpty()) {
            return Verdict.NONE;
        }
        String last = words.getLast();
        String before = words.size() > 1 ? words.get(words.size() - 2) : "";
        return switch (last) {
            case "key", "keys" -> ofKey(local, words, before);
            case "secret" -> ofSecret(local, before);
            case "pass", "pwd", "pw" ->
                before.equals("proxy") || before.equals("fastcgi") || local.equals("PWD")
                        ? Verdict.NONE
                        : Verdict.SECRET;
            case "credential", "credentials", "cred", "creds" -> Verdict.SECRET_OR_PATH;
            case "token" -> before.equals("creation") || before.equals("idempotency") ? Verdict.NONE : Verdict.SECRET;
            case "psk", "pat", "pepper" -> Verdict.SECRET;
            case "auth", "authorization", "salt", "cookie", "pin", "bearer", "jwt" ->
                isVariable(local) || last.equals("authorization") ? Verdict.SECRET_OR_WORD : Verdict.SECRET_OR_NAME;
            default -> ABOUT.contains(last) ? Verdict.NONE : ofInnerWords(words, before, last);
        };
    }

    /** The significant words may be followed by others, as in {@code API_KEY_PROD} and {@code secretValue}. */
    private static Verdict ofInnerWords(List<String> words, String before, String last) {
        if (last.equals("tokens") && words.contains("max")) {
            return Verdict.NONE;
        }
        if (String.join(" ", words).contains("secret key") || words.stream().anyMatch(SECRET_WORD.asPredicate())) {
            return Verdict.SECRET;
        }
        if (CONTENT.contains(last) && (before.equals("secret") || before.equals("credentials"))) {
            return Verdict.SECRET_OR_PATH;
        }
        boolean pair = IntStream.range(1, words.size())
                .anyMatch(i ->
                        SECRET_WORD.matcher(words.get(i - 1) + words.get(i)).matches());
        return pair && !IDENTIFIER.contains(last) && !words.contains("kms") ? Verdict.SECRET_OR_NAME : Verdict.NONE;
    }

    private static Verdict ofKey(String local, List<String> words, String before) {
        if (before.isEmpty() || BEFORE_PLAIN_KEY.contains(before) || words.contains("kms")) {
            return Verdict.NONE;
        }
        if (before.equals("secret") && local.endsWith("Key")) {
            return Verdict.SECRET_OR_KEY_NAME;
        }
        if (BEFORE_KEY.contains(before)) {
            return Verdict.SECRET_OR_PATH;
        }
        return isVariable(local) ? Verdict.SECRET_OR_NAME : Verdict.SECRET_IF_GENERATED;
    }

    /** An environment variable usually holds the value itself, while a field often names the object that holds it. */
    private static boolean isVariable(String name) {
        return name.equals(name.toUpperCase(Locale.ROOT));
    }

    private static Verdict ofSecret(String local, String before) {
        if (BEFORE_SECRET.contains(before) || local.endsWith("SECRET")) {
            return Verdict.SECRET;
        }
        return BEFORE_SECRET_NAME.contains(before) ? Verdict.SECRET_IF_GENERATED : Verdict.SECRET_OR_NAME;
    }

    /** Removes the domain prefix of a label or an annotation. */
    private static String local(String name) {
        return name.substring(name.lastIndexOf('/') + 1);
    }

    private static List<String> split(String name) {
        return BETWEEN_WORDS
                .splitAsStream(name)
                .filter(word -> !word.isEmpty())
                .map(word -> word.toLowerCase(Locale.ROOT))
                .toList();
    }

    private static Set<String> words(String text) {
        return Set.of(text.split(" ", -1));
    }
}
