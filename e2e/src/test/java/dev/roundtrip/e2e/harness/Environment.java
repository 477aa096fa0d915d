package dev.roundtrip.e2e.harness;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.controlplane.Api;
import dev.roundtrip.e2e.controlplane.AuditLog;
import dev.roundtrip.e2e.controlplane.ControlPlane;
import dev.roundtrip.e2e.gitserver.GitServer;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** One story's part of the {@link SharedSandbox}: the apps that it made and what must be put back when it ends. */
public final class Environment {
    private final List<App> apps = new ArrayList<>();
    private final List<Runnable> endings = new ArrayList<>();
    private final SharedSandbox stage;
    private final Sandbox sandbox;
    private final String topic;
    private final List<Environment> others = new ArrayList<>();

    Environment(SharedSandbox stage, Class<?> testClass) {
        this(
                stage,
                stage.sandbox(),
                testClass.getSimpleName().replaceAll("IT$", "").toLowerCase(Locale.ROOT));
    }

    private Environment(SharedSandbox stage, Sandbox sandbox, String topic) {
        this.stage = stage;
        this.sandbox = sandbox;
        this.topic = topic;
    }

    /** An empty cluster of the same name, with a controller, until the story ends. It is dear. */
    public Environment secondCluster() {
        Environment other = new Environment(stage, Sandbox.start(folder()), topic);
        others.add(other);
        onCleanup(() -> {
            other.endings.forEach(Runnable::run);
            other.sandbox.close();
        });
        return other;
    }

    /** An app of another cluster, with the same names and repository. Its spec starts from the defaults. */
    public App copyOf(App original) {
        return add(original.repo(), Sandbox.HOME, original.name(), createNamespace(original.namespace()));
    }

    /** An app with a repository and a namespace of its own. */
    public App app() {
        return app(uniqueName());
    }

    /** The same under a given name, which no other story on this cluster may use. */
    public App app(String name) {
        return add(repo(sandbox.gitServer(), name), Sandbox.HOME, name, createNamespace(name));
    }

    /** An app whose repository is served over HTTPS, under a private CA. */
    public App appOverTls() throws IOException {
        String name = uniqueName();
        return add(repo(stage.tlsGitServer(), name), Sandbox.HOME, name, createNamespace(name));
    }

    /** A further GitSync on the repository and the namespace of {@code first}. */
    public App sibling(App first) {
        return add(first.repo(), Sandbox.HOME, uniqueName(), first.namespace());
    }

    /** An app whose GitSync lives in its target namespace, not in the controller's. */
    public App tenant() {
        String name = uniqueName();
        return add(repo(sandbox.gitServer(), name), name, name, createNamespace(name));
    }

    /** A name for a cluster-wide object. Neither it nor an app's name is part of any other. */
    public String uniqueName() {
        return "%s-%03d".formatted(topic, stage.nextNumber());
    }

    /** An empty folder that is left for inspection. */
    public Path folder() {
        return stage.newFolder(uniqueName());
    }

    /** Runs when the story ends, however it does, before its GitSyncs are deleted. */
    public void onCleanup(Runnable ending) {
        endings.addFirst(ending);
    }

    /** Only a {@link SoloStory} may restart it. */
    public ControllerProcess controller() {
        return sandbox.controller();
    }

    /** Only a {@link SoloStory} may restart its API server. */
    public ControlPlane cluster() {
        return sandbox.cluster();
    }

    public Command kubectl() {
        return sandbox.cluster().kubectl();
    }

    /** The real Helm, as an administrator. */
    public Command helm() {
        return Command.of("helm", "--kubeconfig", sandbox.cluster().kubeconfig().toString());
    }

    /** The distribution's command line, as an administrator. */
    public Command roundtrip() {
        return sandbox.roundtrip();
    }

    public Api api() {
        return sandbox.cluster().api();
    }

    public AuditLog audit() {
        return sandbox.cluster().audit();
    }

    void requireController() {
        if (!controller().isAlive()) {
            throw new IllegalStateException("The controller has exited");
        }
    }

    String report() {
        return apps.stream().map(app -> FailureReport.of(app, this)).collect(Collectors.joining())
                + others.stream()
                        .map(other -> "\n===== The second cluster" + other.report())
                        .collect(Collectors.joining());
    }

    void end(boolean passed) {
        endings.forEach(Runnable::run);
        for (App app : apps) {
            app.gitSync().delete();
        }
        for (App app : apps) {
            if (passed) {
                // A parent among these may have brought the GitSync back before it was deleted itself.
                eventually(() -> {
                    app.gitSync().delete();
                    assertThat(app.gitSync().exists())
                            .as("%s exists", app.gitSync())
                            .isFalse();
                });
            }
            // Deleting a namespace costs a request for every kind, and only autoscalers stay busy when left alone.
            api().delete(Kind.HPA.collection(app.namespace()));
        }
    }

    private Repo repo(GitServer server, String name) {
        var repo = new Repo(server, name, stage.newFolder(name));
        onCleanup(() -> {
            repo.hosted().setHanging(false);
            repo.hosted().setDown(false);
        });
        return repo;
    }

    private String createNamespace(String name) {
        api().create(
                        Kind.NAMESPACE.collection(""),
                        Fixture.object(Kind.NAMESPACE, name, "{}").json());
        return name;
    }

    private App add(Repo repo, String home, String name, String namespace) {
        var app = new App(this, repo, new Resource(this, Kind.GIT_SYNC, home, name), namespace);
        apps.add(app);
        return app;
    }
}
