package dev.roundtrip.controller.cli.create;

import static dev.roundtrip.controller.cli.CommandRun.feed;
import static dev.roundtrip.controller.cli.CommandRun.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.controller.cli.CommandRun;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What the flags of {@code create} make, as {@code --export} shows it. */
class CreateCommandTest {
    private static final String URL = "https://git.example/deploy.git";

    @TempDir
    Path folder;

    @Test
    void exportsAGitSyncWithOnlyWhatWasGiven() {
        assertThat(run(
                        "-n",
                        "team",
                        "create",
                        "shop",
                        "--url",
                        URL,
                        "--mode",
                        "observe",
                        "--interval",
                        "90s",
                        "--export"))
                .isEqualTo(new CommandRun(0, """
                apiVersion: roundtrip.dev/v1alpha1
                kind: GitSync
                metadata:
                  name: shop
                  namespace: team
                spec:
                  mode: Observe
                  source:
                    interval: 1m30s
                    url: https://git.example/deploy.git
                """, ""));
    }

    @Test
    void exportsAChartWithItsValuesKeysAndDependencies() {
        String flags = "--chart-repository oci://registry.example/charts --chart shop --chart-version 2.x"
                + " --chart-upgrade preview --chart-secret charts --release-name store --values-file a.yaml"
                + " --values-from secret/s --values-from ConfigMap/c --decryption-secret age"
                + " --depends-on platform --depends-on data/db";
        CommandRun result = run(("create shop --export -o json --url " + URL + " " + flags).split(" "));
        assertThat(Json.parse(result.out()).at("/items/0/spec")).isEqualTo(Json.parse("""
                {"source": {"url": "%s"},
                 "dependsOn": [{"name": "platform"}, {"name": "db", "namespace": "data"}],
                 "decryption": {"secretRef": {"name": "age"}},
                 "helm": {"releaseName": "store", "secretRef": {"name": "charts"}, "valuesFiles": ["a.yaml"],
                          "valuesFrom": [{"kind": "Secret", "name": "s"}, {"kind": "ConfigMap", "name": "c"}],
                          "chart": {"repository": "oci://registry.example/charts", "name": "shop",
                                    "version": "2.x", "upgrade": "Preview"}}}
                """.formatted(URL)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --chart shop                                          | together
            --chart-version 2.x                                   | need --chart-repository
            --chart shop --chart-repository https://a:planted@b/c | --chart-secret
            --values-from shop                                    | secret/NAME
            --depends-on a/b/c                                    | NAMESPACE/NAME
            """)
    void refusesChartFlagsThatDoNotFit(String flags, String advice) {
        CommandRun result = run(("create shop --export --url " + URL + " " + flags).split(" "));
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains(advice).doesNotContain("planted");
    }

    @Test
    void exportsSecretsFromFlagsFilesAndStdin() throws IOException {
        CommandRun result = feed(
                "from stdin\n",
                "create",
                "shop",
                "--url",
                URL,
                "--password-file",
                "-",
                "--state-password",
                "@push",
                "--webhook-token-file",
                Files.writeString(folder.resolve("hook"), "from a file\r\n").toString(),
                "--export",
                "-o",
                "json",
                "-n",
                "team");
        JsonNode items = Json.parse(result.out()).path("items");
        assertThat(Stream.of("/0/data/password", "/1/data/password", "/2/data/token")
                        .map(at -> decoded(items.at(at))))
                .containsExactly("from stdin", "@push", "from a file");
        assertThat(Stream.of("source", "state", "webhook")
                        .map(section -> Json.text(items.path(3), "spec", section, "secretRef", "name")))
                .containsExactly("shop-git", "shop-state", "shop-webhook");
        assertThat(items).allMatch(item -> ObjectKey.of(item).namespace().equals("team"));
        assertThat(result.err()).contains("holds credentials");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --branch next             | /source/branch         | next
            --tag v1                  | /source/tag            | v1
            --semver 1.x              | /source/semver         | 1.x
            --commit 3f2a9c1          | /source/commit         | 3f2a9c1
            --service-account robot   | /serviceAccountName    | robot
            --state-branch {cluster}  | /state/branch          | {cluster}
            --state-secret pusher     | /state/secretRef/name  | pusher
            --takeover restore        | /state/takeover        | Restore
            """)
    void aFlagSetsItsField(String flag, String field, String value) {
        assertThat(export(flag).at("/0/spec" + field).asString()).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --token-file -                                        | shop-git   | bearerToken=stdin
            --state-username bot --state-password-file -          | shop-state | password=stdin username=bot
            --state-identity-file - --known-hosts-file FILE       | shop-state | identity=stdin known_hosts=file
            --ca-file FILE                                        | shop-git   | ca.crt=file
            APP 7                                                 | shop-git   | KEYS githubAppInstallationID=7
            APP acme                                              | shop-git   | KEYS githubAppInstallationOwner=acme
            APP 7 --github-app-base-url https://h/api/v3          | shop-git   | KEYS githubAppInstallationID=7 githubAppBaseURL=https://h/api/v3
            """)
    void credentialsGetTheKeysThatTheControllerReads(String flags, String secret, String entries) throws IOException {
        Path file = Files.writeString(folder.resolve("file"), "file");
        JsonNode made = export(
                        flags.replace("APP", "--github-app-id 12 --github-app-key-file - --github-app-installation")
                                .replace("FILE", file.toString()))
                .path(0);

        assertThat(ObjectKey.of(made).name()).isEqualTo(secret);
        assertThat(made.path("data").properties())
                .map(entry -> entry.getKey() + "=" + decoded(entry.getValue()).strip())
                .containsExactlyInAnyOrder(entries.replace("KEYS", "githubAppID=12 githubAppPrivateKey=stdin")
                        .split(" "));
    }

    private static JsonNode export(String flags) {
        CommandRun result = feed("stdin", ("create shop --export -o json --url " + URL + " " + flags).split(" "));
        assertThat(result.code()).as(result.err()).isZero();
        return Json.parse(result.out()).path("items");
    }

    private static String decoded(JsonNode value) {
        return new String(Base64.getDecoder().decode(value.asString()), UTF_8);
    }
}
