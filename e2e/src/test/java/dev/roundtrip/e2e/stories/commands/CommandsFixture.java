package dev.roundtrip.e2e.stories.commands;

import static dev.roundtrip.e2e.harness.InProcessCli.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.status.Condition;
import dev.roundtrip.controller.api.status.ConditionType;
import dev.roundtrip.controller.api.status.Conditions;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.e2e.controlplane.ControlPlane;
import dev.roundtrip.e2e.gitserver.Access;
import dev.roundtrip.e2e.gitserver.GitServer;
import dev.roundtrip.e2e.gitserver.HostedRepository;
import dev.roundtrip.e2e.gitserver.PrivateAuthority;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A cluster and a Git server for the class, and a namespace and a source for each test. */
abstract class CommandsFixture {
    static Path folder;
    static ControlPlane cluster;
    static GitServer git;
    static Command.Result beforeInstall;

    final String namespace = "test-" + UUID.randomUUID();
    final String shop = "/apis/roundtrip.dev/v1alpha1/namespaces/" + namespace + "/gitsyncs/shop";
    final Path checkout = folder.resolve(namespace);
    final HostedRepository repository = git.create(namespace);

    @BeforeAll
    static void start(@TempDir Path temporary) throws IOException {
        folder = temporary;
        git = PrivateAuthority.gitServer(folder.resolve("git"));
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

    Path readerOfGitSyncs() throws IOException {
        kubectl("create", "serviceaccount", "reader");
        kubectl("create", "role", "reader", "--verb=get", "--resource=gitsyncs");
        kubectl("create", "rolebinding", "reader", "--role=reader", "--serviceaccount=" + namespace + ":reader");
        ObjectNode config = (ObjectNode) Json.parse(kubectl("config", "view", "--raw", "--flatten", "-o", "json"));
        config.withObject("/users/0")
                .putObject("user")
                .put("token", kubectl("create", "token", "reader").strip());
        return Files.write(checkout.resolve("reader"), Json.bytes(config));
    }

    Command.Result create(String... flags) {
        return roundtrip(Stream.concat(
                        Stream.of(
                                "create",
                                "shop",
                                "--timeout=0s",
                                "--url",
                                repository.url(),
                                "--ca-file",
                                folder.resolve("ca.crt").toString()),
                        Stream.of(flags))
                .toArray(String[]::new));
    }

    Command.Result roundtrip(String... args) {
        return run(
                cluster.kubeconfig(),
                Stream.concat(Stream.of(args), Stream.of("-n", namespace)).toArray(String[]::new));
    }

    static void assertFailure(Command.Result result, String advice) {
        assertThat(result.err())
                .hasLineCount(1)
                .startsWith("error: ")
                .contains(advice)
                .doesNotContain("hunter2", "may-read", "may-push");
        assertThat(result.exit()).isEqualTo(1);
    }

    GitSync current() {
        return GitSync.read(cluster.api().get(shop));
    }

    <T> T awaited(Function<GitSync, Optional<T>> request) {
        return await().atMost(Duration.ofMinutes(1))
                .until(() -> request.apply(current()), Optional::isPresent)
                .orElseThrow();
    }

    void setStatus(Outcome applied, String field, String value) {
        long generation = current().generation();
        List<Condition> conditions = new Conditions(Map.of(ConditionType.APPLIED, applied), false, false)
                .derive(generation, List.of(), Instant.now());
        // With no heartbeat named, commands cannot tell that no controller runs, and wait for the test's answer.
        ObjectNode status = Json.object().put("observedGeneration", generation).put("servedBy", "roundtrip");
        status.set("conditions", Json.MAPPER.valueToTree(conditions));
        cluster.api().patch(shop + "/status", "test", Json.object().set("status", status.put(field, value)));
    }

    String secret(String name, String key) {
        JsonNode secret = cluster.api().get("/api/v1/namespaces/" + namespace + "/secrets/" + name);
        return new String(Base64.getDecoder().decode(Json.text(secret, "data", key)), UTF_8);
    }

    String kubectl(String... args) {
        return cluster.kubectl().with("-n", namespace).run(args);
    }

    void commit(String branch, String file, String author, String message) throws IOException {
        Files.createDirectories(checkout.resolve(file).getParent());
        Files.writeString(checkout.resolve(file), message);
        git("add", ".");
        git("-c", "user.name=" + author, "-c", "user.email=" + author + "@acme.example", "commit", "-m", message);
        git("push", repository.path().toString(), "HEAD:refs/heads/" + branch);
    }

    void git(String... args) {
        Command.git(checkout).run(args);
    }
}
