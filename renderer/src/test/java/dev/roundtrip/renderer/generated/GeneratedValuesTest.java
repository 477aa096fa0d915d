package dev.roundtrip.renderer.generated;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.renderer.SourceFolder;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.bouncycastle.crypto.generators.OpenBSDBCrypt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The values that a chart generates hold still from one release to the next. */
@Execution(ExecutionMode.CONCURRENT)
class GeneratedValuesTest {
    private static final String WORKLOAD = """
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              template:
                metadata:
                  annotations:
                    checksum/secret: "{{ include (print $.Template.BasePath "/db.yaml") . | sha256sum }}"
                    rollme: "{{ randNumeric 12 }}"
                spec: {containers: [{name: web, envFrom: [{secretRef: {name: db}}]}]}
            """;

    private Releases releases;
    private SourceFolder project;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        project = new SourceFolder(folder)
                .chart("app", "")
                .file("app/values.yaml", "{host: one, user: shop, password: ''}");
        releases = new Releases(project);
    }

    private static String secret(String name, String lines) {
        return "---\napiVersion: v1\nkind: Secret\nmetadata: {name: %s}\nstringData:\n%s"
                .formatted(name, lines.indent(2));
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyWayToGenerateHoldsStill(boolean adopted) throws Exception {
        project.file("app/templates/_helpers.tpl", """
                        {{- define "make" -}}
                        {{ randAlphaNum . }}
                        {{- end -}}
                        {{- define "outer" }}{{ template "make" $.length }}{{ end }}
                        {{- define "dynamic" }}{{ randAlpha . }}{{ end }}
                        """)
                .file("app/values.yaml", "{host: one, text: '{{ randAlphaNum 11 }}-{{ .Release.Name }}'}")
                .file("app/templates/web.yaml", WORKLOAD)
                .file(
                        "app/templates/db.yaml",
                        secret("db", """
                        plain: "{{ randAlphaNum 16 }}"
                        piped: {{ 12 | randAscii | quote }}
                        fallback: {{ .Values.none | default uuidv4 }}
                        first: "{{ include "make" 12 }}"
                        second: "{{ dict "length" 12 | include "outer" }}"
                        dynamic: {{ include (print "dyna" "mic") 12 | quote }}
                        reshaped: "{{ randAlphaNum 40 | b64enc | lower | trunc 20 }}"
                        hashed: "{{ sha256sum (randAlphaNum 10) }}"
                        number: "{{ add 1 (randInt 10 100000) }}"
                        digit: "{{ randNumeric 1 }}"
                        strong: {{ print (randAlpha 1) (randAscii 12) | shuffle | quote }}
                        timed: "{{ now | toString | sha256sum }}"
                        timedToo: "{{ sha1sum (printf "%s%d" .Release.Name now.UnixNano) }}"
                        fromValues: {{ tpl .Values.text . }}
                        unknown: {{ htpasswd "admin" (randAlphaNum 12) }}
                        signing: {{ genPrivateKey "ecdsa" | quote }}
                        {{- range list "a" "b" }}
                        {{ . }}: "{{ randAlpha 8 }}{{ randNumeric 8 }}"
                        {{- end }}
                        """)
                                + "data: {raw: {{ randBytes 24 | quote }}, twice: {{ randAlphaNum 9 | b64enc | b64enc }} }");
        if (adopted) {
            releases.deployWithHelmTemplate();
        } else {
            releases.deploy("{}");
        }
        Map<String, String> first = releases.data("db");
        String checksum = releases.annotation("checksum/secret");
        assertThat(first.values()).hasSize(20).doesNotHaveDuplicates();

        // Only after an adoption does the second upgrade differ from the first, by having a checkpoint.
        for (int upgrade = 0; upgrade < (adopted ? 2 : 1); upgrade++) {
            String rollme = releases.annotation("rollme");
            assertThat(releases.deploy("{}").generatedValues().keys().values()).containsExactly(first.keySet());
            assertThat(releases.data("db")).isEqualTo(first);
            assertThat(releases.annotation("checksum/secret")).isEqualTo(checksum);
            assertThat(releases.annotation("rollme")).isNotEqualTo(rollme);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyTheRandomPartIsKeptWhereverItIsUsed(boolean checkpoint) throws Exception {
        project.file("app/templates/web.yaml", WORKLOAD)
                .file(
                        "app/templates/db.yaml",
                        "{{ $p := .Values.password | default (randAlphaNum 16) }}\n"
                                + secret("db", """
                                url: postgres://{{ .Values.user }}:{{ $p }}@{{ .Values.host }}/shop
                                auth: '{"host": "{{ .Values.host }}", "auth": "{{ print .Values.user ":" (randAlphaNum 12) | b64enc }}"}'
                                """)
                                + secret("copy", "config: \"host = {{ .Values.host }}\\npassword = {{ $p }}\\n\"")
                                + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: map}, data: {p: '{{ b64enc $p }}', sum: '{{ sha1sum $p }}'}}");
        releases.deployWithHelmTemplate();
        String password = releases.data("db").get("url").replaceAll(".*:|@.*", "");
        String token = new String(
                        Base64.getDecoder()
                                .decode(Json.text(Json.parse(releases.data("db").get("auth")), "auth")),
                        UTF_8)
                .substring(5);
        JsonNode map = releases.live.get("map");
        String checksum = releases.annotation("checksum/secret");
        releases.deploy("{}");
        assertThat(releases.annotation("checksum/secret")).isEqualTo(checksum);

        releases.generatedValues = releases.generatedValues.filter(_ -> checkpoint);
        releases.deploy("{\"host\": \"two.example\", \"user\": \"buyer\"}");
        assertThat(releases.data("db").get("url")).isEqualTo("postgres://buyer:" + password + "@two.example/shop");
        assertThat(releases.data("db").get("auth")).contains("two.example", base64("buyer:" + token));
        assertThat(releases.data("copy").get("config")).isEqualTo("host = two.example\npassword = " + password + "\n");
        assertThat(releases.live.get("map")).isEqualTo(map);
        assertThat(releases.annotation("checksum/secret")).isNotEqualTo(checksum);

        releases.deploy("{\"password\": \"supplied\"}");
        assertThat(releases.data("db").get("url")).isEqualTo("postgres://shop:supplied@one/shop");
        releases.generatedValues = releases.generatedValues.filter(_ -> checkpoint);
        releases.deploy("{}");
        assertThat(releases.data("db").get("url")).isEqualTo("postgres://shop:supplied@one/shop");

        releases.reclaimed = "db";
        releases.deploy("{}");
        String renewed = releases.data("db").get("url").replaceAll(".*:|@.*", "");
        assertThat(renewed).hasSize(16).isNotEqualTo(password);
        assertThat(releases.data("copy").get("config")).contains(renewed);
    }

    @Test
    void aChecksumOfANamedTemplateHashesTheSecretsOwnValueAndNothingElseGetsIt() throws Exception {
        String web = WORKLOAD.replace("(print $.Template.BasePath \"/db.yaml\")", "\"password\"");
        project.file("app/templates/_helpers.tpl", "{{ define \"password\" }}{{ randAlpha 16 }}{{ end }}")
                .file("app/templates/db.yaml", secret("db", "p: '{{ include \"password\" . }}'"))
                .file("app/templates/web.yaml", web);
        releases.deploy("{}");
        byte[] hash = MessageDigest.getInstance("SHA-256")
                .digest(releases.data("db").get("p").getBytes(UTF_8));
        assertThat(releases.annotation("checksum/secret"))
                .isEqualTo(HexFormat.of().formatHex(hash));

        project.file("app/templates/web.yaml", web.replace(" | sha256sum", ""));
        releases.deploy("{}");
        assertThat(releases.annotation("checksum/secret"))
                .hasSize(16)
                .isNotEqualTo(releases.data("db").get("p"));
    }

    @Test
    void aValueChangedByHandIsUsedEverywhere() throws Exception {
        project.file(
                "app/templates/db.yaml",
                "{{ $p := randAlpha 16 }}\n" + secret("db", "p: {{ quote $p }}") + secret("copy", "p: {{ quote $p }}"));
        releases.deploy("{}");
        releases.live.get("db").putObject("stringData").put("p", "rotated: \"é\"");
        releases.deploy("{}");
        assertThat(Json.text(releases.live.get("copy"), "stringData", "p")).isEqualTo("rotated: \"é\"");

        releases.generatedValues = Optional.empty();
        releases.live.get("copy").putObject("stringData").put("p", "one of its own");
        releases.deploy("{}");
        assertThat(Json.text(releases.live.get("db"), "stringData", "p")).isEqualTo("rotated: \"é\"");
        assertThat(releases.data("copy")).containsEntry("p", "one of its own");
    }

    @Test
    void aLiveValueThatTheTemplateWouldMangleStaysWhole() throws Exception {
        project.file("app/templates/db.yaml", secret("db", "p: {{ randAlpha 16 }}"));
        releases.deploy("{}");
        for (String value : List.of("cut #here", "a: [b", "a #b", "yes", "12345678")) {

            releases.live.get("db").putObject("stringData").put("p", value);
            releases.deploy("{}");
            assertThat(Json.text(releases.live.get("db"), "stringData", "p")).isEqualTo(value);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "print (randAlpha 8) (randNumeric 8)",
                "print (randAlphaNum 16) `Aa1!`",
                "randAlphaNum 24 | b64enc",
                "print `sk_` (randAlphaNum 16)"
            })
    void aPasswordOfAnotherFormStaysWhole(String expression) throws Exception {
        project.file(
                "app/templates/db.yaml",
                "{{ $p := .Values.password | default (%s) }}\n".formatted(expression)
                        + secret("db", "p: {{ quote $p }}\nurl: db://shop:{{ $p }}@{{ .Values.host }}"));
        for (String password : List.of("hunter2", "Abcdefgh1234567890XY")) {
            releases.deploy("{\"password\": \"%s\"}".formatted(password));
            for (String host : List.of("one", "two")) {
                releases.deploy("{\"host\": \"%s\"}".formatted(host));
                assertThat(releases.data("db"))
                        .isEqualTo(Map.of("p", password, "url", "db://shop:" + password + "@" + host));
            }
        }
    }

    @Test
    void aLivePasswordGainsNoLineBreak() throws Exception {
        project.file("app/templates/db.yaml", secret("db", "p: |\n  {{ randAlpha 16 }}\nhost: one"));
        releases.deploy("{}");
        releases.live.get("db").withObjectProperty("stringData").put("p", "hunter2");
        releases.deploy("{}");
        assertThat(releases.data("db")).containsEntry("p", "hunter2");
    }

    @Test
    void anEscapedOrJoinedPasswordStaysWhole() throws Exception {
        project.file("app/templates/db.yaml", secret("db", """
                {{- range until 20 }}
                url{{ . }}: amqp://shop:{{ randAscii 16 | urlquery }}@{{ $.Values.host }}
                joined{{ . }}: db://shop:{{ randAlpha 10 }}{{ randNumeric 2 }}@{{ $.Values.host }}
                json{{ . }}: {{ dict "host" $.Values.host "password" (randAscii 20) | toJson | quote }}
                {{- end }}
                """));
        releases.deployWithHelmTemplate();
        Map<String, String> expected = new HashMap<>(releases.data("db"));
        releases.deploy("{}");
        assertThat(releases.data("db")).isEqualTo(expected);

        releases.deploy("{\"host\": \"two\"}");
        expected.replaceAll((_, value) -> value.replace("@one", "@two").replace("\"one\"", "\"two\""));
        assertThat(releases.data("db")).isEqualTo(expected);
    }

    @Test
    void anIndentedKeyOfAnotherLengthStaysWhileTheFileAroundItChanges() throws Exception {
        String config = "config: {{ dict `key` (genPrivateKey `ecdsa`) `server` .Values.host | toYaml | quote }}";
        project.file("app/templates/db.yaml", secret("db", config));
        releases.deployWithHelmTemplate();
        String shorter = releases.data("db").get("config").replaceFirst("(?m)^  Aw.*\n", "");
        releases.live.get("db").putObject("stringData").put("config", shorter);
        releases.deploy("{\"host\": \"two.example\"}");
        assertThat(releases.data("db")).containsEntry("config", shorter.replace("server: one", "server: two.example"));
    }

    @Test
    void aSaltedHashFollowsItsInput() throws Exception {
        project.file(
                "app/templates/db.yaml",
                "{{ $p := randAlphaNum 16 }}\n" + secret("db", """
                p: "{{ $p }}"
                ofSeed: {{ htpasswd "admin" $p }}
                ofValue: {{ htpasswd .Values.user .Values.host }}
                rewritten: {{ bcrypt .Values.host | replace "$2a$" "$2y$" }}
                sealed: {{ .Values.host | encryptAES "key" }}
                """)
                        + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: map}, data: {hash: '{{ $p | bcrypt }}'}}");
        releases.deployWithHelmTemplate();
        Map<String, String> first = releases.data("db");
        JsonNode map = releases.live.get("map");
        releases.deploy("{}");
        assertThat(releases.data("db")).isEqualTo(first);

        releases.deploy("{\"host\": \"two\"}");
        assertThat(releases.data("db").get("ofSeed")).isEqualTo(first.get("ofSeed"));
        assertThat(releases.data("db").get("sealed")).isNotEqualTo(first.get("sealed"));
        assertThat(OpenBSDBCrypt.checkPassword(releases.data("db").get("rewritten"), "two".toCharArray()))
                .isTrue();
        assertThat(OpenBSDBCrypt.checkPassword(
                        releases.data("db").get("ofValue").substring(5), "two".toCharArray()))
                .isTrue();
        assertThat(releases.live.get("map")).isEqualTo(map);
    }

    @Test
    void certificatesAndTheirKeysAreMadeAnew() throws Exception {
        project.file("app/templates/db.yaml", """
                {{ $key := genPrivateKey "ecdsa" }}{{ $ca := genCAWithKey "ca" 1 $key }}{{ $cert := genSignedCert "web" nil nil 1 $ca }}
                """ + secret("db", """
                p: "{{ randAlphaNum 16 }}"
                ca.key: {{ quote $key }}
                ca.crt: {{ quote $ca.Cert }}
                tls.key: {{ quote $cert.Key }}
                tls.crt: {{ quote $cert.Cert }}
                """) + secret("copy", "ca.crt: {{ quote $ca.Cert }}"));
        releases.deploy("{}");
        Map<String, String> first = releases.data("db");
        releases.deploy("{}");
        assertThat(releases.data("db").keySet().stream()
                        .filter(key -> first.get(key).equals(releases.data("db").get(key))))
                .containsExactly("p");
        assertThat(releases.data("copy").get("ca.crt"))
                .isEqualTo(releases.data("db").get("ca.crt"));
    }

    @Test
    void anInstallHooksSecretStillGivesItsValueInAnUpgrade() throws Exception {
        project.file(
                "app/templates/db.yaml",
                "{{ $p := randAlpha 16 }}\n"
                        + secret("db, annotations: {helm.sh/hook: pre-install}", "p: {{ $p }}")
                        + SourceFolder.configMap("map", "{{ $p }}").replace("apiVersion", "---\napiVersion"));
        releases.deploy("{}");
        assertThat(SourceFolder.names(releases.deploy("{}").rendering())).containsExactly("map");
        assertThat(Json.text(releases.live.get("map"), "data", "value"))
                .isEqualTo(releases.data("db").get("p"));
    }

    @Test
    void whatCannotBeComputedAgainKeepsItsDeployedValueOrFailsTheRender() throws Exception {
        String map =
                "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {url: '{{ $p }}@{{ .Values.host }}'}}\n";
        String chart =
                "{{ $p := randAlphaNum 16 }}\n" + secret("db", "hash: '{{ sha256sum $p }}'") + map.formatted("map");
        project.file("app/templates/db.yaml", chart);
        releases.deploy("{}");
        Map<String, String> first = releases.data("db");
        String url = Json.text(releases.live.get("map"), "data", "url");
        releases.deploy("{\"host\": \"two\"}");
        assertThat(releases.data("db")).isEqualTo(first);
        assertThat(Json.text(releases.live.get("map"), "data", "url")).isEqualTo(url.replace("@one", "@two"));

        for (String more : List.of(map.formatted("new"), secret("new", "p: '{{ $p }}'"))) {
            project.file("app/templates/db.yaml", chart + more);
            assertThatThrownBy(() -> releases.deploy("{}"))
                    .hasMessageContainingAll(
                            "app/templates/db.yaml", " new ", "the key hash of Secret db", "roundtrip reclaim")
                    .hasMessageNotContaining(first.get("hash"));
        }
    }

    @Test
    void aNewRandomPartTakesNoOthersValueAndALostOneFailsTheRender() throws Exception {
        String config = "config: |\n  timeout: 30\n  token: {{ randAlphaNum 16 }}\n";
        project.file("app/templates/db.yaml", secret("db", config));
        releases.deploy("{}");
        String token = releases.data("db").get("config").replaceAll("(?s).*: |\n", "");
        project.file(
                "app/templates/db.yaml", secret("db", config.replace("timeout: 30", "cookie: {{ randAlphaNum 16 }}")));
        releases.deploy("{}");
        assertThat(releases.data("db").get("config"))
                .matches("cookie: \\w{16}\ntoken: " + token + "\n")
                .containsOnlyOnce(token);

        releases.generatedValues = Optional.empty();
        releases.live.get("db").putObject("stringData").put("config", "<auth key='Zq81LmT0aXw2'/>");
        assertThatThrownBy(() -> releases.deploy("{}")).hasMessageContaining("the key config of Secret db");
    }

    @Test
    void aSecretWithNothingGeneratedIsNotListed() throws Exception {
        project.file(
                "app/templates/db.yaml",
                secret("db", "p: '{{ randAlpha 9 }}'\nhost: one")
                        + secret("plain", "p: {{ .Values.host | default uuidv4 }}"));
        assertThat(releases.deploy("{}").generatedValues().keys())
                .isEqualTo(Map.of(new ObjectKey("", "Secret", "", "db"), Set.of("p")));
    }
}
