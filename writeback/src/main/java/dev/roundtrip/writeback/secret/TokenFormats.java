package dev.roundtrip.writeback.secret;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The tokens that Git hosts and secret scanners know by their form. */
public final class TokenFormats {
    /** The characters that follow a prefix. */
    enum Alphabet {
        HEX("\\p{XDigit}"),
        CAPITALS("A-Z0-9"),
        PLAIN("A-Za-z0-9"),
        WORD("\\w"),
        DASHED("\\w-"),
        DOTTED("\\w.=-"),
        BASE64("\\w+/=-");

        private final String characters;

        Alphabet(String characters) {
            this.characters = characters;
        }
    }

    /** @param body what must follow the prefix */
    record Format(String issuer, String prefix, Alphabet alphabet, int shortest, Pattern body) {}

    /**
     * Each row has the issuer, the prefixes, the alphabet, the fewest characters after the prefix, and the source: a
     * rule in config/gitleaks.toml of github.com/gitleaks/gitleaks, or the detectors in pkg/detectors of
     * github.com/trufflesecurity/trufflehog. After a prefix that no word has, fewer characters are asked for than the
     * issuer makes, so that a token is also found when it is cut short or its length changes.
     */
    private static final String TABLE = """
            1Password    | ops_eyJ                                       | BASE64   | 40 | gitleaks 1password-service-account-token
            Adobe        | p8e-                                          | PLAIN    | 32 | gitleaks adobe-client-secret
            Alibaba      | LTAI                                          | PLAIN    | 16 | gitleaks alibaba-access-key-id
            Anthropic    | sk-ant-                                       | DASHED   | 20 | gitleaks anthropic-api-key
            Artifactory  | AKCp cmVmd                                    | PLAIN    | 50 | gitleaks artifactory-*
            Atlassian    | ATATT3 ATCTT3                                 | BASE64   | 20 | gitleaks atlassian-api-token, trufflehog
            AWS          | AKIA ASIA ABIA ACCA                           | CAPITALS | 16 | gitleaks aws-access-token
            AWS Bedrock  | ABSK bedrock-api-key-Ym                       | BASE64   | 40 | gitleaks aws-amazon-bedrock-*
            Bitbucket    | BBDC-                                         | BASE64   | 30 | trufflehog
            Brevo        | xkeysib-                                      | DASHED   | 32 | gitleaks sendinblue-api-token
            Buildkite    | bkua_                                         | PLAIN    | 20 | trufflehog
            CircleCI     | CCIPAT_                                       | WORD     | 20 | trufflehog
            Clojars      | CLOJARS_                                      | PLAIN    | 40 | gitleaks clojars-api-token
            Cloudflare   | cfk_                                          | PLAIN    | 40 | trufflehog
            Contentful   | CFPAT-                                        | DASHED   | 20 | trufflehog
            Databricks   | dapi                                          | HEX      | 32 | gitleaks databricks-api-token
            DigitalOcean | dop_v1_ doo_v1_ dor_v1_                       | PLAIN    | 20 | gitleaks digitalocean-*
            Docker Hub   | dckr_pat_ dckr_oat_                           | DASHED   | 16 | trufflehog
            Doppler      | dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit. | DOTTED  | 30 | gitleaks doppler-api-token, trufflehog
            Duffel       | duffel_live_ duffel_test_                     | DASHED   | 30 | gitleaks duffel-api-token
            Dynatrace    | dt0c01.                                       | DOTTED   | 40 | gitleaks dynatrace-api-token
            EasyPost     | EZAK EZTK                                     | PLAIN    | 50 | gitleaks easypost-*
            Facebook     | EAAM EAAC                                     | PLAIN    | 100 | gitleaks facebook-page-access-token
            Figma        | figp_                                         | DASHED   | 30 | trufflehog
            Flutterwave  | FLWSECK- FLWSECK_TEST-                        | DASHED   | 12 | gitleaks flutterwave-*, trufflehog
            Fly.io       | fo1_ fm1a_ fm1r_ fm2_                         | BASE64   | 40 | gitleaks flyio-access-token
            GitHub       | ghp_ gho_ ghu_ ghs_ ghr_                      | PLAIN    | 12 | gitleaks github-*
            GitHub       | github_pat_                                   | WORD     | 20 | gitleaks github-fine-grained-pat
            GitLab       | glpat- gldt- glrt- glcbt- glptt- gloas-       | DOTTED   | 16 | gitleaks gitlab-*
            GitLab       | glft- glffct- glimt- glsoat- GR1348941        | DOTTED   | 20 | gitleaks gitlab-*
            GitLab       | glagent-                                      | DOTTED   | 50 | gitleaks gitlab-kubernetes-agent-token
            Google       | AIza                                          | DASHED   | 30 | gitleaks gcp-api-key
            Google       | ya29.                                         | DOTTED   | 16 | trufflehog googleoauth2
            Grafana      | glc_ glsa_ eyJrIjoi                           | BASE64   | 30 | gitleaks grafana-*
            Groq         | gsk_                                          | PLAIN    | 40 | trufflehog
            Heroku       | HRKU-                                         | DASHED   | 30 | gitleaks heroku-api-key-v2
            HubSpot      | pat-na1- pat-eu1-                             | DASHED   | 36 | trufflehog
            Hugging Face | hf_ api_org_                                  | PLAIN    | 30 | gitleaks huggingface-*
            Infracost    | ico-                                          | PLAIN    | 32 | gitleaks infracost-api-token
            LangSmith    | lsv2_pt_ lsv2_sk_                             | WORD     | 32 | trufflehog
            Linear       | lin_api_                                      | PLAIN    | 20 | gitleaks linear-api-key
            Mailgun      | key-                                          | HEX      | 32 | gitleaks mailgun-private-api-token
            New Relic    | NRAK- NRII- NRIQ- NRJS-                       | DASHED   | 19 | gitleaks new-relic-*, trufflehog
            Notion       | ntn_ secret_                                  | PLAIN    | 43 | gitleaks notion-api-token, trufflehog
            npm          | npm_                                          | PLAIN    | 30 | gitleaks npm-access-token
            NVIDIA       | nvapi-                                        | DASHED   | 60 | trufflehog
            Octopus      | API-                                          | CAPITALS | 26 | gitleaks octopus-deploy-api-key
            OpenAI       | sk-proj- sk-svcacct- sk-admin-                | DASHED   | 20 | gitleaks openai-api-key
            OpenAI       | sk-                                           | PLAIN    | 20 | gitleaks openai-api-key
            OpenRouter   | sk-or-v1-                                     | HEX      | 32 | trufflehog
            OpenShift    | sha256~                                       | DASHED   | 40 | gitleaks openshift-user-token
            Perplexity   | pplx-                                         | PLAIN    | 40 | gitleaks perplexity-api-key
            PlanetScale  | pscale_tkn_ pscale_oauth_ pscale_pw_          | DOTTED   | 20 | gitleaks planetscale-*
            PostHog      | phx_                                          | WORD     | 40 | trufflehog
            Postman      | PMAK-                                         | DASHED   | 30 | gitleaks postman-api-token
            Prefect      | pnu_                                          | PLAIN    | 30 | gitleaks prefect-api-token
            Pulumi       | pul-                                          | HEX      | 40 | gitleaks pulumi-api-token
            PyPI         | pypi-AgE                                      | DASHED   | 20 | gitleaks pypi-upload-token
            ReadMe       | rdme_                                         | PLAIN    | 40 | gitleaks readme-api-token
            Replicate    | r8_                                           | DASHED   | 37 | trufflehog
            RubyGems     | rubygems_                                     | HEX      | 32 | gitleaks rubygems-api-token
            SendGrid     | SG.                                           | DOTTED   | 30 | gitleaks sendgrid-api-token
            Sentry       | sntrys_ sntryu_                               | BASE64   | 20 | gitleaks sentry-*
            Shippo       | shippo_live_ shippo_test_                     | HEX      | 32 | gitleaks shippo-api-token
            Shopify      | shpat_ shpca_ shppa_ shpss_                   | PLAIN    | 20 | gitleaks shopify-*
            Slack        | xoxb- xoxp- xoxa- xoxr- xoxs- xoxo- xoxe- xapp-1- | DASHED | 10 | gitleaks slack-*
            SonarQube    | squ_ sqp_ sqa_ sqco_                          | PLAIN    | 32 | gitleaks sonar-api-token, trufflehog
            Sourcegraph  | sgp_                                          | WORD     | 40 | gitleaks sourcegraph-access-token
            Square       | sq0atp- sq0csp-                               | DASHED   | 22 | gitleaks square-access-token, trufflehog
            Stripe       | sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ | PLAIN | 8 | gitleaks stripe-access-token
            Supabase     | sbp_                                          | PLAIN    | 40 | trufflehog
            Twilio       | SK                                            | HEX      | 32 | gitleaks twilio-api-key
            Typeform     | tfp_                                          | DOTTED   | 40 | gitleaks typeform-api-token
            Vault        | hvs. hvb.                                     | DASHED   | 20 | gitleaks vault-*
            xAI          | xai-                                          | WORD     | 60 | trufflehog
            Yandex       | AQVN                                          | DASHED   | 35 | gitleaks yandex-api-key
            """;

    static final List<Format> FORMATS =
            TABLE.lines().flatMap(row -> read(row).stream()).toList();

    /** The formats that have no fixed prefix, each with a text that all of its tokens hold. */
    private static final Map<String, Pattern> OTHERS = Map.of(
            // A JSON Web Token, signed or encrypted: RFC 7519.
            "eyJ", token("eyJ[\\w-]{8,}+\\.[\\w-]*+\\.[\\w.-]*+"),
            // gitleaks azure-ad-client-secret
            "Q~", token("[\\w~.]{3}\\dQ~[\\w~.-]{31,}+"),
            // gitleaks hashicorp-tf-api-token
            ".atlasv1.", token("[A-Za-z0-9]{14}\\.atlasv1\\.[\\w=-]{40,}+"),
            // gitleaks telegram-bot-api-token
            ":A", token("(?:bot)?\\d{5,16}+:A[\\w-]{34}(?![\\w-])"),
            // trufflehog mailchimp
            "-us", token("[0-9a-f]{32}-us\\d{1,2}\\b"),
            // gitleaks airtable-personnal-access-token
            "pat", token("pat[A-Za-z0-9]{14}\\.[0-9a-f]{64}"),
            // gitleaks 1password-secret-key
            "A3-", token("A3-[A-Z0-9]{6}-[A-Z0-9-]{29,}+"));

    /** By the first two characters of the prefix. */
    private static final Map<Integer, List<Format>> INDEX =
            FORMATS.stream().collect(Collectors.groupingBy(format -> start(format.prefix(), 0)));

    private TokenFormats() {}

    public static void findIn(SecretSpans spans) {
        String text = spans.text();
        for (int at = 0; at < text.length() - 10; at++) {
            if (startsWord(text, at)) {
                at = Math.max(at, markAt(spans, at) - 1);
            }
        }
        OTHERS.forEach((sign, format) -> {
            if (text.contains(sign)) {
                format.matcher(text).results().forEach(token -> spans.add(token.start(), token.end()));
            }
        });
    }

    /** Returns the end of the token that starts at {@code at}, or 0 if none does. */
    private static int markAt(SecretSpans spans, int at) {
        String text = spans.text();
        for (Format format : INDEX.getOrDefault(start(text, at), List.of())) {
            if (text.startsWith(format.prefix(), at)) {
                Matcher body =
                        format.body().matcher(text).region(at + format.prefix().length(), text.length());
                if (body.lookingAt()) {
                    spans.add(at, body.end());
                    return body.end();
                }
            }
        }
        return 0;
    }

    /** A word also starts after an escape such as {@code \n} or {@code %3D}, but not inside base64. */
    private static boolean startsWord(String text, int at) {
        if (at == 0) {
            return true;
        }
        char before = text.charAt(at - 1);
        return (!Character.isLetterOrDigit(before) && before != '+')
                || text.startsWith("\\", at - 2)
                || text.startsWith("%", at - 3);
    }

    private static int start(String text, int at) {
        return text.charAt(at) << 16 | text.charAt(at + 1);
    }

    private static List<Format> read(String row) {
        List<String> cells =
                Arrays.stream(row.split("\\|", -1)).map(String::strip).toList();
        Alphabet alphabet = Alphabet.valueOf(cells.get(2));
        int shortest = Integer.parseInt(cells.get(3));
        // Lower-case words with dashes between them are a name, such as that of a Pod.
        String noName = alphabet.compareTo(Alphabet.WORD) >= 0 ? "(?![a-z]{2,12}+[-_.][a-z]{2,12}+[-_.])" : "";
        Pattern body = Pattern.compile("%s[%s]{%d,}+".formatted(noName, alphabet.characters, shortest));
        return Arrays.stream(cells.get(1).split(" ", -1))
                .map(prefix -> new Format(cells.getFirst(), prefix, alphabet, shortest, body))
                .toList();
    }

    private static Pattern token(String form) {
        return Pattern.compile("(?<![\\w-])" + form);
    }
}
