package dev.roundtrip.e2e.bench;

import dev.roundtrip.e2e.gitserver.HostedRepository;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.Poll;
import dev.roundtrip.e2e.sandbox.Sandbox;
import dev.roundtrip.e2e.sandbox.Webhook;
import dev.roundtrip.renderer.manifest.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A workload in a repository of its own, which Roundtrip deploys. */
final class DeployedWorkload {
    static final String GIT_SYNCS = "/apis/roundtrip.dev/v1alpha1/namespaces/" + Sandbox.HOME + "/gitsyncs";
    static final String SECRETS = "/api/v1/namespaces/" + Sandbox.HOME + "/secrets";

    /** Lets the controller finish one change before the next arrives. */
    private static final Duration BETWEEN_PUSHES = Duration.ofMillis(1100);

    /** The default of {@code --push-interval}, and a little more. */
    private static final Duration PUSH_INTERVAL = Duration.ofSeconds(11);

    final Workload workload;
    final HostedRepository repository;
    final Path clone;
    final Command git;
    private final BenchSandbox bench;
    private final Path manifests;
    private final Webhook webhook;
    private String revision = "";
    private int releases;

    /** @param manifests the folder of the repository that is to hold the workload's files */
    DeployedWorkload(BenchSandbox bench, int objects, String manifests) {
        this.bench = bench;
        this.workload = bench.workload(objects);
        this.repository = bench.sandbox.gitServer().create(workload.namespace());
        this.clone = bench.folder(workload.namespace());
        this.manifests = clone.resolve(manifests);
        this.git = Sandbox.git(clone, "Bench");
        this.webhook = new Webhook(bench.sandbox.controller(), UUID.randomUUID().toString());
        workload.write(this.manifests);
        git.run("init", "--quiet", "--initial-branch=main");
        String password = UUID.randomUUID().toString();
        git.run("remote", "add", "origin", repository.requireLogin(password));
        bench.api.create(SECRETS, Json.parse("""
                {"metadata": {"name": "%s"}, "stringData": {"token": "%s", "password": "%s"}}
                """.formatted(workload.namespace(), webhook.token(), password)));
    }

    /** Returns a new workload once Roundtrip has deployed and recorded it. */
    static DeployedWorkload recorded(BenchSandbox bench, int objects) {
        var target = new DeployedWorkload(bench, objects, ".");
        target.deploy();
        target.awaitRecorded();
        return target;
    }

    /** Pushes, and returns the time from a new GitSync until its status says that the commit is applied. */
    Duration deploy() {
        push();
        bench.settle();
        return applied().after(() -> bench.api.create(GIT_SYNCS, gitSync(workload.namespace(), ".")));
    }

    /** Pushes a change to one ConfigMap, and returns the time from the webhook until a watch sees it. */
    Duration change() {
        String release = "r" + ++releases;
        int app = releases * 37 % (workload.size() / Workload.OBJECTS_IN_APP);
        Workload.write(manifests, workload.configMap(app, release));
        push();
        EventTime live = EventTime.in(
                bench.api.watch(workload.configMaps(), Workload.appName(app)),
                object -> Json.text(object, "data", "release").equals(release));
        Poll.pause(BETWEEN_PUSHES);
        return live.after(() -> webhook.push(repository.url(), revision));
    }

    /** Returns the time from the webhook for the last push until the status says that it is applied. */
    Duration announce() {
        return applied().after(() -> webhook.push(repository.url(), revision));
    }

    /** Asks for what {@code roundtrip reclaim} asks for. */
    void reclaim(String id) {
        ObjectNode patch = Json.object();
        patch.withObject("/metadata/annotations")
                .put("roundtrip.dev/reclaim", Json.print(Json.object().put("id", id)));
        bench.api.patch(GIT_SYNCS + "/" + workload.namespace(), "kubectl-annotate", patch);
    }

    String revision() {
        return revision;
    }

    void commit() {
        git.run("add", "--all");
        git.run("commit", "--quiet", "--message=Release " + releases);
    }

    void push() {
        commit();
        git.run("push", "--quiet", "origin", "main");
        revision = git.run("rev-parse", "HEAD").strip();
    }

    JsonNode gitSync(String name, String path) {
        return Json.parse("""
                {"apiVersion": "roundtrip.dev/v1alpha1", "kind": "GitSync", "metadata": {"name": "%s"}, "spec": {
                  "source": {"url": "%s", "branch": "main", "path": "%s", "secretRef": {"name": "%4$s"}},
                  "targetNamespace": "%4$s", "webhook": {"secretRef": {"name": "%4$s"}}}}
                """.formatted(name, repository.url(), path, workload.namespace()));
    }

    /** Git on the server's own copy. */
    Command hosted() {
        return Sandbox.git(repository.path(), "Bench");
    }

    int stateCommits() {
        return Integer.parseInt(hosted().run("rev-list", "--count", "state").strip());
    }

    void awaitFirstPush() {
        if (!Poll.until(
                () -> repository.path().resolve("refs/heads/state").toFile().exists())) {
            throw new IllegalStateException("Nothing was recorded for " + workload.namespace());
        }
        bench.settle();
    }

    /** Waits until a whole push interval has passed without a push. A status commit may still follow within a minute. */
    void awaitRecorded() {
        awaitFirstPush();
        for (int pushes = -1; pushes != repository.pushes(); ) {
            pushes = repository.pushes();
            bench.settle();
            Poll.pause(PUSH_INTERVAL);
        }
        bench.settle();
    }

    private EventTime applied() {
        return EventTime.in(
                bench.api.watch(GIT_SYNCS, workload.namespace()),
                sync -> Json.text(sync, "status", "appliedRevision").equals(revision));
    }
}
