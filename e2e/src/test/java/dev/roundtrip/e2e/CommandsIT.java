package dev.roundtrip.e2e;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.roundtrip.controller.api.Condition;
import dev.roundtrip.controller.api.ConditionType;
import dev.roundtrip.controller.api.Conditions;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncSpec;
import dev.roundtrip.controller.api.GitSyncStatus;
import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.controller.api.Outcome;
import dev.roundtrip.controller.api.Reason;
import dev.roundtrip.controller.api.ReclaimRequest;
import dev.roundtrip.controller.cli.Main;
import dev.roundtrip.e2e.controlplane.ControlPlane;
import dev.roundtrip.e2e.gitserver.Access;
import dev.roundtrip.e2e.gitserver.GitServer;
import dev.roundtrip.e2e.gitserver.HostedRepository;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.process.Daemon;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The commands, on a cluster of their own with no controller, so that each test decides what status says. */
class CommandsIT {
    private static Path folder;
    private static ControlPlane cluster;
    private static GitServer git;
    private static Command.Result beforeInstall;

    private final String namespace = "test-" + UUID.randomUUID();
    private final String shop = "/apis/roundtrip.dev/v1alpha1/namespaces/" + namespace + "/gitsyncs/shop";
    private final Path checkout = folder.resolve(namespace);
    private final HostedRepository repository = git.create(namespace);

    @BeforeAll
    static void start(@TempDir Path temporary) throws IOException {
        folder = temporary;
        git = GitServer.startTls(folder.resolve("git"));
        Files.writeString(folder.resolve("ca.crt"), git.caPem());
        cluster = ControlPlane.start(folder.resolve("cluster"));
        beforeInstall = run(cluster.kubeconfig(), "get");
        assertThat(run(cluster.kubeconfig(), "install", "--crds-only").exit()).isZero();
    }

    @AfterAll
    static void stop() {
        git.close();
        cluster.close();
    }

    @BeforeEach
    void pushASource() throws IOException {
        Files.createDirectories(checkout);
        git("init", "--initial-branch=main");
        commit("main", "app/README", "alice", "Start");
        repository
                .setPublicAccess(Access.NONE)
                .addToken("may-read", Access.READ_ONLY)
                .addToken("may-push", Access.READ_WRITE);
    }

    @Test
    void eachWayToMissAGitSyncSaysWhatToDo() throws IOException {
        assertFailure(beforeInstall, "Run roundtrip install --crds-only");
        assertFailure(roundtrip("suspend", "shop"), "no GitSync shop in namespace " + namespace);
        assertFailure(roundtrip("get", "--context", "misspelt"), "no context misspelt");
        // Bound but not listening, so the port is this test's and refuses connections.
        try (var silent = new Socket()) {
            silent.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
            String config = Files.readString(cluster.kubeconfig())
                    .replaceAll("127.0.0.1:\\d+", "127.0.0.1:" + silent.getLocalPort());
            assertFailure(
                    run(Files.writeString(checkout.resolve("stopped"), config), "get"), "Check that the cluster is up");
        }
    }

    @Test
    void createMakesTheNamespaceTheSecretsAndTheGitSync() {
        Command.Result result = create("--password", "may-push", "--path", "app", "--webhook-token", "hook");
        assertThat(result.err()).isEmpty();
        GitSyncSpec spec = GitSync.read(cluster.api().get(shop)).spec();
        assertThat(spec.source().path()).isEqualTo("app");
        assertThat(secret(spec.source().secretRef().orElseThrow().name(), "password"))
                .isEqualTo("may-push");
        assertThat(secret(spec.webhook().orElseThrow().secretRef().name(), "token"))
                .isEqualTo("hook");
        assertThat(repository.pushes()).isZero();
        assertFailure(create("--password", "may-read"), "already exists");
        assertThat(secret("shop-git", "password")).isEqualTo("may-push");
    }

    @Test
    void createWritesNothingUntilGitLetsItIn() {
        assertFailure(create(), "--password-file");
        assertFailure(create("--password", "hunter2"), "rejected the credentials");
        assertFailure(create("--password", "may-push", "--branch", "missing"), "missing");
        assertFailure(create("--password", "may-push", "--state-branch", "main"), "cannot be the source branch");
        assertFailure(create("--token", "may-read"), "--state-password-file");
        assertThat(cluster.api().get("/api/v1/namespaces/" + namespace).isMissingNode())
                .isTrue();
        assertThat(create("--token", "may-read", "--state-password", "may-push").exit())
                .isZero();
    }

    @Test
    void createWarnsOfAPublicStateRepositoryAndAMissingFolder() {
        repository.setPublicAccess(Access.READ_ONLY);
        Command.Result result = create("--password", "may-push", "--path", "apps");
        assertThat(result.exit()).isZero();
        assertThat(result.err()).hasLineCount(2).contains("anyone can read " + repository.url(), "has no apps");
    }

    @Test
    void createReplacesOnlyASecretOfItsOwn() {
        create("--password", "may-push");
        cluster.api().delete(shop);
        assertThat(create("--password", "may-read", "--no-state").exit()).isZero();
        assertThat(secret("shop-git", "password")).isEqualTo("may-read");

        cluster.api().delete(shop);
        kubectl("annotate", "secret", "shop-git", "roundtrip.dev/created-for-");
        assertFailure(create("--password", "may-push"), "--secret");
        assertThat(roundtrip("create", "shop", "--url", repository.url(), "--secret", "shop-git", "--no-state")
                        .exit())
                .isZero();
    }

    @Test
    void getShowsStatusAsTextAndTheLauncherFollowsKubeconfig() {
        create("--skip-checks");
        setStatus(Outcome.failed(Reason.RENDER_FAILED, "a.yaml:\n\033[2Jbroken"), "appliedRevision", "0123456789");
        String table = Command.of(ControllerProcess.launcher().toString())
                .env("KUBECONFIG", cluster.kubeconfig().toString())
                .run("-n", namespace, "get");
        assertThat(table)
                .matches("NAME +READY .*\nshop +False +RenderFailed +0123456 +0 +0 +\\d+[sm] +a.yaml: broken\n");
        assertThat(kubectl("get", "gitsync")).containsPattern("shop +\\w+ +False +RenderFailed +0 +0 +0123456789");
        assertThat(roundtrip("get", "-A").out()).containsPattern(namespace + " +shop");
        assertThat(GitSync.read(
                        Json.parse(roundtrip("get", "shop", "-o", "json").out())))
                .isEqualTo(current());
    }

    @Test
    void getFollowsChangesAndBashCompletesNames() {
        create("--skip-checks");
        Command launcher = Command.of(ControllerProcess.launcher().toString())
                .env("KUBECONFIG", cluster.kubeconfig().toString());
        try (Daemon watch = Daemon.start(launcher.with("get", "--watch", "-n", namespace), checkout.resolve("watch"))) {
            watch.awaitReady(() -> watch.log().contains("shop"));
            String typed = ControllerProcess.launcher() + " --namespace=" + namespace + " status s";
            // Completion gives up on a cluster that is slow to answer.
            eventually(() -> assertThat(Command.of("bash", "-c", """
                            source /dev/stdin
                            COMP_LINE=$1 COMP_POINT=${#1} _roundtrip roundtrip s status
                            echo "${COMPREPLY[@]}"
                            """, "bash", typed)
                            .env("KUBECONFIG", cluster.kubeconfig().toString())
                            .reading(roundtrip("completion", "bash").out())
                            .run())
                    .isEqualTo("shop\n"));

            kubectl("label", "gitsync", "shop", "shown=nowhere");
            setStatus(Outcome.failed(Reason.RENDER_FAILED, "broken"), "appliedRevision", "0123456789");
            cluster.api().delete(shop);
            watch.awaitReady(() -> watch.log().contains("Deleted"));
            assertThat(watch.log())
                    .matches("NAME .*\nshop +Unknown .*\nshop +False +RenderFailed .* broken\nshop +- +Deleted .*\n");
        }
    }

    @Test
    void aSuspendedGitSyncTakesNoRequestsUntilResumed() {
        create("--skip-checks");
        roundtrip("suspend", "shop");
        assertFailure(roundtrip("sync", "shop"), "roundtrip resume shop");
        assertFailure(roundtrip("reclaim", "shop"), "roundtrip resume shop");
        roundtrip("resume", "shop");
        assertThat(roundtrip("sync", "shop").exit()).isZero();
        assertThat(current().pendingSync()).isPresent();
    }

    @Test
    void syncWaitsForTheAnswerToItsOwnRequest() {
        create("--skip-checks");
        setStatus(Outcome.succeeded("earlier"), "appliedRevision", "a");
        var failing = CompletableFuture.supplyAsync(() -> roundtrip("sync", "shop", "--wait"));
        setStatus(
                Outcome.failed(Reason.RENDER_FAILED, "a.yaml is broken"),
                "lastHandledSync",
                awaited(GitSync::pendingSync));
        assertFailure(failing.join(), "RenderFailed: a.yaml is broken");

        var passing = CompletableFuture.supplyAsync(() -> roundtrip("sync", "shop", "--wait"));
        setStatus(Outcome.succeeded("mended"), "lastHandledSync", awaited(GitSync::pendingSync));
        assertThat(passing.join().out()).endsWith("is ready: mended\n");
        assertFailure(roundtrip("sync", "shop", "--wait", "--timeout", "0s"), "has not answered");
    }

    @Test
    void reclaimAsksForTheResolvedObjectAndReplacesNoOtherRequest() {
        create("--skip-checks");
        kubectl("create", "deployment", "web", "--image=web", "--replicas=0");
        assertFailure(roundtrip("reclaim", "shop", "deploy/wbe"), "there is no Deployment " + namespace + "/wbe");

        var reclaiming =
                CompletableFuture.supplyAsync(() -> roundtrip("reclaim", "shop", "deploy/web", ".spec.replicas"));
        ReclaimRequest request = awaited(GitSync::pendingReclaim);
        assertThat(request.object()).contains(new ObjectKey("apps", "Deployment", namespace, "web"));
        assertThat(request.path()).hasToString(".spec.replicas");
        assertFailure(roundtrip("reclaim", "shop"), "still waiting");
        setStatus(Outcome.succeeded("fine"), "lastHandledReclaim", request.id());
        assertThat(reclaiming.join().exit()).isZero();
    }

    @Test
    void holdMarksOnlyTheGitSyncsOwnObjects() {
        create("--skip-checks");
        String path = "/api/v1/namespaces/" + namespace + "/configmaps/settings";
        kubectl("create", "configmap", "settings", "--from-literal=a=b");
        assertFailure(roundtrip("hold", "shop", "cm/settings", "--for", "2h"), "is not managed by");

        kubectl("annotate", "configmap", "settings", Markers.SYNC + "=" + namespace + "/shop");
        roundtrip("hold", "shop", "cm/settings", "--for", "2h");
        JsonNode held = cluster.api().get(path).path("metadata");
        assertThat(Duration.between(Instant.now(), Instant.parse(Json.text(held, "annotations", Markers.HOLD_UNTIL))))
                .isBetween(Duration.ofMinutes(110), Duration.ofHours(2));
        assertThat(held.path("managedFields"))
                .map(entry -> Json.text(entry, "manager"))
                .contains("roundtrip-hold");

        roundtrip("hold", "shop", "configmaps/settings", "--release");
        assertThat(cluster.api().get(path).at("/metadata/annotations").propertyNames())
                .containsExactly(Markers.SYNC);
    }

    @Test
    void logReadsTheStateBranchWithTheGitSyncsCredentials() throws IOException {
        create("--password", "may-push");
        assertFailure(roundtrip("log", "shop"), "has not been recorded yet");
        String stateFolder = "%50rod/" + namespace + "/shop";
        commit(
                "state",
                stateFolder + "/live/" + namespace + "/deployment.apps/web.yaml",
                "keda",
                "Scale web\n\nRoundtrip-Cause: operator");
        commit("state", stateFolder + "/README.md", "bob", "Other");
        setStatus(Outcome.succeeded("fine"), "stateBranch", "state");
        setStatus(Outcome.succeeded("fine"), "stateFolder", stateFolder);

        assertThat(roundtrip("log", "shop").out())
                .matches("COMMIT .*\n.* bob .* Other\n.* keda +operator .* Scale web\n");
        assertThat(Json.parse(roundtrip("log", "shop", "deployment.apps/web", "-o", "json")
                        .out()))
                .map(entry -> Json.text(entry, "author"))
                .containsExactly("keda");

        Path reader = readerOfGitSyncs();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> run(reader, "get", "shop", "-n", namespace).exit() == 0);
        assertFailure(
                run(reader, "log", "shop", "-n", namespace), "you may not read the Secret " + namespace + "/shop-git");
        assertFailure(run(reader, "suspend", "shop", "-n", namespace), "Ask the cluster's administrator");
    }

    private Path readerOfGitSyncs() throws IOException {
        kubectl("create", "serviceaccount", "reader");
        kubectl("create", "role", "reader", "--verb=get", "--resource=gitsyncs");
        kubectl("create", "rolebinding", "reader", "--role=reader", "--serviceaccount=" + namespace + ":reader");
        ObjectNode config = (ObjectNode) Json.parse(kubectl("config", "view", "--raw", "--flatten", "-o", "json"));
        config.withObject("/users/0")
                .putObject("user")
                .put("token", kubectl("create", "token", "reader").strip());
        return Files.write(checkout.resolve("reader"), Json.bytes(config));
    }

    private Command.Result create(String... flags) {
        return roundtrip(Stream.concat(
                        Stream.of(
                                "create",
                                "shop",
                                "--url",
                                repository.url(),
                                "--ca-file",
                                folder.resolve("ca.crt").toString()),
                        Stream.of(flags))
                .toArray(String[]::new));
    }

    private Command.Result roundtrip(String... args) {
        return run(
                cluster.kubeconfig(),
                Stream.concat(Stream.of(args), Stream.of("-n", namespace)).toArray(String[]::new));
    }

    private static Command.Result run(Path kubeconfig, String... args) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int exit = Main.run(
                InputStream.nullInputStream(),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                Stream.concat(Stream.of("--kubeconfig", kubeconfig.toString()), Stream.of(args))
                        .toArray(String[]::new));
        return new Command.Result(exit, out.toString(UTF_8), err.toString(UTF_8));
    }

    private static void assertFailure(Command.Result result, String advice) {
        assertThat(result.err())
                .hasLineCount(1)
                .startsWith("error: ")
                .contains(advice)
                .doesNotContain("hunter2", "may-read", "may-push");
        assertThat(result.exit()).isEqualTo(1);
    }

    private GitSync current() {
        return GitSync.read(cluster.api().get(shop));
    }

    private <T> T awaited(Function<GitSync, Optional<T>> request) {
        return await().atMost(Duration.ofMinutes(1))
                .until(() -> request.apply(current()), Optional::isPresent)
                .orElseThrow();
    }

    private void setStatus(Outcome applied, String field, String value) {
        long generation = current().generation();
        List<Condition> conditions = new Conditions(Map.of(ConditionType.APPLIED, applied), false, false)
                .derive(generation, List.of(), Instant.now());
        ObjectNode status = new GitSyncStatus(
                        generation,
                        "",
                        "",
                        "",
                        "",
                        0,
                        0,
                        List.of(),
                        List.of(),
                        "",
                        "",
                        conditions,
                        "",
                        "",
                        "",
                        "",
                        List.of(),
                        "")
                .toJson();
        cluster.api().patch(shop + "/status", "test", Json.object().set("status", status.put(field, value)));
    }

    private String secret(String name, String key) {
        JsonNode secret = cluster.api().get("/api/v1/namespaces/" + namespace + "/secrets/" + name);
        return new String(Base64.getDecoder().decode(Json.text(secret, "data", key)), UTF_8);
    }

    private String kubectl(String... args) {
        return cluster.kubectl().with("-n", namespace).run(args);
    }

    private void commit(String branch, String file, String author, String message) throws IOException {
        Files.createDirectories(checkout.resolve(file).getParent());
        Files.writeString(checkout.resolve(file), message);
        git("add", ".");
        git("-c", "user.name=" + author, "-c", "user.email=" + author + "@acme.example", "commit", "-m", message);
        git("push", repository.path().toString(), "HEAD:refs/heads/" + branch);
    }

    private void git(String... args) {
        Command.of("git")
                .env("GIT_CONFIG_GLOBAL", "/dev/null")
                .env("GIT_CONFIG_NOSYSTEM", "1")
                .in(checkout)
                .run(args);
    }
}
