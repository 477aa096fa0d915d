package dev.roundtrip.renderer.helm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.SourceFolder;
import dev.roundtrip.renderer.files.ManifestFile;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.model.Decryption;
import dev.roundtrip.renderer.model.DerivedValue;
import dev.roundtrip.renderer.model.HelmOptions;
import dev.roundtrip.renderer.model.KustomizeOptions;
import dev.roundtrip.renderer.model.RenderRequest;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.ValuesDocument;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChartSecretsTest {
    private SourceFolder project;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        project = new SourceFolder(folder).chart("app", "");
    }

    private RenderResult render(String secretValues, String data) throws Exception {
        project.file(
                "app/templates/a.yaml",
                "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n" + data.indent(2));
        HelmOptions options = HelmOptions.of("shop", "prod")
                .withValues(List.of(), List.of(new ValuesDocument("Secret v", secretValues, true)), Json.object());
        return project.render(new RenderRequest("app", KustomizeOptions.NONE, options, Decryption.NONE));
    }

    /** The values of the ConfigMap, with a star for each derived part. */
    private static Map<String, String> masked(RenderResult rendering) {
        Map<String, String> data = new TreeMap<>(
                Json.strings(rendering.objects().getFirst().manifest().tree().path("data")));
        for (DerivedValue place : rendering.derived()) {
            assertThat(place.path().parent()).hasToString(".data");
            place.parts().forEach(part -> data.compute(place.path().lastField(), (_, text) -> text.replace(part, "*")));
        }
        return data;
    }

    @Test
    void whatIsComputedOrGeneratedIsDerivedAndTheRestIsNot() throws Exception {
        RenderResult rendering = render("{p: 'q<7&w', pin: 4821, user: admin, encoded: aHVudGVyMjI=}", """
                plain: {{ quote .Values.p }}
                twice: {{ .Values.p | b64enc | b64enc }}
                html: {{ html .Values.p | quote }}
                upper: {{ upper .Values.p | quote }}
                hash: {{ sha256sum .Values.p | quote }}
                cut: {{ trunc 1 .Values.p }}
                number: "{{ .Values.pin }}"
                word: {{ .Values.user | default "admin" }}
                decoded: {{ b64dec .Values.encoded }}
                random: "{{ randNumeric 2 }}"
                salted: {{ htpasswd "operator" .Values.p }}
                url: {{ urlJoin (dict "scheme" "https" "host" "example.org" "userinfo" (print "me:" .Values.pin)) }}
                file: |
                  listen = 8080
                  password = {{ .Values.p }}
                  listen = 8443
                  cookie = "{{ uuidv4 }}"
                  log = info
                time: "{{ now | toString }} {{ now.UnixNano }}"
                """);
        Map<String, String> masked = masked(rendering);
        assertThat(masked.remove("time")).doesNotContain("*");
        assertThat(masked.remove("salted")).matches("operator:\\S{0,8}\\*\\W*");
        assertThat(masked.remove("url")).isEqualTo("https://me:*@example.org");
        assertThat(masked.remove("file"))
                .isEqualTo("listen = 8080\npassword = *\nlisten = 8443\ncookie = \"*\"\nlog = info\n");
        assertThat(masked)
                .hasSize(10)
                .allSatisfy((key, text) -> assertThat(text).as(key).isEqualTo("*"));
    }

    @Test
    void settingsBesideASecretStayReadable() throws Exception {
        RenderResult rendering = render(
                "{password: s3cret, replicas: 3, enabled: true, image: {tag: 1.2.3-alpine}, port: 5432, memory: 512Mi, mode: cluster}",
                """
                settings: {{ .Values.replicas }} {{ .Values.enabled }} web:{{ .Values.image.tag }} {{ .Values.port }} {{ .Values.memory }}
                mode: {{ if eq .Values.mode "cluster" }}many{{ else }}one{{ end }}
                password: {{ .Values.password }}
                """);
        assertThat(masked(rendering))
                .isEqualTo(Map.of("settings", "3 true web:1.2.3-alpine 5432 512Mi", "mode", "many", "password", "*"));
        assertThat(rendering.secrets()).containsExactly("s3cret");
    }

    @Test
    void aSecretDoesNotPassForASetting() throws Exception {
        project.file(
                "app/values.schema.json",
                "{\"examples\": [\"letmein\"], \"properties\": {\"mode\": {\"enum\": [\"fast\"]}}}");
        RenderResult rendering = render("""
                {code: 482, door: 4821k, account: 48213, support: 91537, digest: 5f4dcc3b, etag: Zq7hd, login: letmein,
                 logins: {registry: 'ada:hush@host'}, image: {repository: 'ada:mute@host/web'}, mode: fast}
                """, """
                {{- range $key := list "code" "door" "account" "support" "digest" "etag" "login" "mode" }}
                {{ $key }}: {{ get $.Values $key | quote }}
                {{- end }}
                registry: {{ .Values.logins.registry }}
                image: {{ .Values.image.repository }}
                """);

        Map<String, String> masked = masked(rendering);
        assertThat(masked.remove("mode")).isEqualTo("fast");
        assertThat(masked)
                .hasSize(9)
                .allSatisfy((key, text) -> assertThat(text).as(key).isEqualTo("*"));
    }

    @Test
    void ifTheOtherRenderFailsWhatNoFileSpellsOutIsDerived() throws Exception {
        project.file("app/values.schema.json", "{\"properties\": {\"p\": {\"pattern\": \"^s3\"}}}");
        assertThat(masked(render("p: s3cret", "a: user {{ upper .Values.p }}\nb: {{ .Release.Name }} open")))
                .isEqualTo(Map.of("a", "user *", "b", "shop open"));
    }

    @Test
    void anErrorQuotesNoGeneratedValue() throws Exception {
        project.file("app/templates/a.yaml", "\n{{ fail (print \"weak: \" (randAlpha 12)) }}");
        assertThat(project.failure("app")).startsWith("app/templates/a.yaml:2: weak: ***.");
    }

    @Test
    void anErrorQuotesNoPasswordFromTheSpec() throws Exception {
        project.file("app/templates/a.yaml", "{{ fail (print .Values.host .Values.gap (b64enc .Values.dbPassword)) }}");
        HelmOptions options = HelmOptions.DEFAULT.withValues(
                List.of(), List.of(), Json.parse("{\"host\": \"db\", \"gap\": \" \", \"dbPassword\": \"s3cret\"}"));
        assertThat(project.failure(new RenderRequest("app", KustomizeOptions.NONE, options, Decryption.NONE)))
                .startsWith("app/templates/a.yaml:1: db ***.");
    }

    @Test
    void instrumentingChangesNothingThatATemplatePrints() throws Exception {
        project.file("app/templates/_h.tpl", """
                {{/* randAlphaNum }} in a comment */}}
                {{- define "a" -}}
                   {{- if false }}{{ uuidv4 }}{{ else if not . }}none{{ else }}{{ .x }}{{ $.x }}{{ end }}
                {{- end }}
                {{ define "b" }} [{{ block "c" . }}{{ if false }}{{ lookup "v1" "Secret" "a" "b" }}{{ end }}{{ . }}{{ end }}] {{ end }}
                """);
        String data = """
                a: {{ include "a" (dict "x" 1) }}{{ template "a" }}{{ template "a" dict "x" 2 }}
                b: {{ include "b" "s" | quote }}
                c: {{ print "randAlpha 3 }} \\" now" `lookup "` | quote }}
                d: "{{ (lookup "v1" "Secret" "a" "b").data | default "empty" }}{{ len (randAlpha 4) }}{{ kindOf (randInt 1 2) }}"
                e: |
                  last line""";
        RenderResult rendering = render("{}", data);
        assertThat(ManifestFile.read(
                                "output", project.run("helm", "template", "app").getBytes(UTF_8))
                        .objects()
                        .getFirst()
                        .manifest())
                .isEqualTo(rendering.objects().getFirst().manifest());
        assertThat(rendering.derived()).isEmpty();
    }
}
