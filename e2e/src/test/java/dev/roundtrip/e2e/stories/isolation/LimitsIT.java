package dev.roundtrip.e2e.stories.isolation;

import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.stories.isolation.OversizedFiles.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.SimpleFileServer;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Soak;
import dev.roundtrip.e2e.harness.SoloStory;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Charts;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.e2e.harness.replicas.MemoryPeak;
import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.process.Folders;
import dev.roundtrip.e2e.sandbox.Webhook;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * The limits, on a controller that is told that it has 512 MiB and is measured against that. {@code
 * -Droundtrip.cgroup=FOLDER} runs it in a control group with that limit instead, so that the kernel enforces it.
 */
class LimitsIT {
    private static final int CAP_MIB = 512;
    private static final String CGROUP = System.getProperty("roundtrip.cgroup", "");

    private Environment env;
    private MemoryPeak memory;
    private App neighbour;

    private void cap(Environment env) {
        this.env = env;
        ControllerProcess controller = env.controller();
        controller.restartUnder(
                CGROUP.isEmpty()
                        ? List.of("/usr/bin/env", "ROUNDTRIP_JAVA_OPTS=-XX:MaxRAM=" + CAP_MIB + "m")
                        : List.of("/bin/sh", "-c", "echo $$ >\"$0/cgroup.procs\" && exec \"$@\"", CGROUP),
                () -> {});
        env.onCleanup(controller::restart);
        memory = new MemoryPeak(controller.process());
        env.onCleanup(memory::close);
        neighbour = env.app();
    }

    /** Runs on the shared controller, so it does not measure memory. */
    @Story
    void aCommitPastALimitIsRefusedAndTheLastOneStaysDeployed(App app) {
        String running = app.deploy(configMap("settings", "1"));

        Status status = app.attempt(configMap("settings", "2"), OversizedFiles.padding("big.yaml", 16 * MIB + 1));

        status.assertFalse("Applied", "RenderFailed").contains("big.yaml", "16 MiB");
        assertThat(status.appliedRevision()).isEqualTo(running);
        assertThat(app.configMap("settings").at(".data.release")).isEqualTo("1");
    }

    @SoloStory
    @LongRun
    void whatIsPastALimitIsRefusedAndHarmsNobody(Environment env) {
        cap(env);
        refuseEach(OversizedFiles.cheap());
        refuse(OversizedRepository.cheap());

        Instant start = Instant.now();
        Webhook stranger = new Webhook(env.controller(), "wrong");
        assertThat(stranger.push(neighbour.repo().url(), "0".repeat(25 * MIB))).isEqualTo(413);
        try (var senders = Executors.newVirtualThreadPerTaskExecutor()) {
            Callable<Integer> large = () -> stranger.push(neighbour.repo().url(), "0".repeat(20 * MIB));
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> senders.invokeAll(Collections.nCopies(3, large)).stream()
                            .anyMatch(answer -> answer.resultNow() == 429));
        }
        neighbour.deploy(configMap("beside", "last"));
        measure("webhook size and rate", start);
    }

    @SoloStory
    @Soak
    void soIsWhatCostsMoreToTry(Environment env) {
        cap(env);
        refuseEach(OversizedFiles.costly());
    }

    @SoloStory
    @Soak
    void soAreRepositories(Environment env) {
        cap(env);
        OversizedRepository.costly().forEach(this::refuse);

        App app = app();
        app.deploy(configMap("settings", "1"));
        OversizedRepository.addSubmodules(app.repo(), 101);
        Instant start = Instant.now();
        meanwhile(app, app.requestSync()).assertFalse("Applied", "RenderFailed").contains("more than 100 submodules");
        measure("submodules", start);
    }

    @SoloStory
    @Soak
    void soAreTheAnswersOfChartRepositories(Environment env) throws IOException {
        cap(env);
        Path site = env.folder();
        Folders.write(site.resolve("package/index.yaml"), "entries: {big: [{version: 1.0.0, urls: [big.tgz]}]}");
        Files.write(site.resolve("package/big.tgz"), new byte[16 * MIB + 1]);
        Folders.write(site.resolve("v2/registry/big/tags/list"), " ".repeat(MIB + 1));
        Files.write(
                Folders.write(site.resolve("index/index.yaml"), "entries:\n  other:\n"),
                Collections.nCopies(128 << 10, "  - description: " + "x".repeat(1006)),
                StandardOpenOption.APPEND);
        HttpServer server = SimpleFileServer.createFileServer(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), site, SimpleFileServer.OutputLevel.NONE);
        server.start();
        env.onCleanup(() -> server.stop(0));
        String host = "127.0.0.1:" + server.getAddress().getPort();

        refuseChart("a packaged chart", "http://" + host + "/package", "sent more than 16 MiB");
        refuseChart("a registry's answer", "oci+http://" + host + "/registry", "sent more than 1 MiB");
        refuseChart("index.yaml", "http://" + host + "/index", "index.yaml has more than 128 MiB");
    }

    @SoloStory
    @Soak
    void manyGitSyncsAtOnceExhaustNothing(Environment env) {
        cap(env);
        List<App> apps = Stream.of(
                        OversizedFiles.objects(25_001, 1000),
                        OversizedFiles.objects(25_001, 1000),
                        OversizedFiles.objects(33, MIB),
                        OversizedFiles.objects(33, MIB),
                        OversizedFiles.packedChart(33),
                        OversizedFiles.cheap().getLast().files(),
                        OversizedFiles.cheap().getLast().files(),
                        OversizedFiles.costly().getFirst().files())
                .map(files -> {
                    App app = app();
                    app.repo().push(files);
                    return app;
                })
                .toList();
        Instant start = Instant.now();
        List<String> tokens = apps.stream().map(App::requestSync).toList();

        for (int i = 0; i < apps.size(); i++) {
            meanwhile(apps.get(i), tokens.get(i)).assertFalse("Applied", "RenderFailed");
        }
        measure("eight at once", start);
    }

    @SoloStory
    @Soak
    void norDoRendersThatKeepTheirFilesInMemory(Environment env) {
        cap(env);
        String key = Command.of("age-keygen").run();
        List<App> apps = List.of(app(), app(), app());
        for (App app : apps) {
            app.createBesideGitSync(Kind.SECRET, Fixture.secret(app.name(), "app.agekey", key));
            app.configure("decryption: {secretRef: {name: %s}}".formatted(app.name()));
            app.repo().push(OversizedFiles.smallFiles(45_000));
        }
        Instant start = Instant.now();
        List<String> tokens = apps.stream().map(App::requestSync).toList();
        List<String> messages = new ArrayList<>();
        for (int i = 0; i < apps.size(); i++) {
            messages.add(meanwhile(apps.get(i), tokens.get(i))
                    .assertFalse("Applied", "RenderFailed")
                    .actual());
        }
        // Once one render has filled the budget with its files, another may be refused at an earlier step.
        assertThat(messages)
                .allMatch(message -> message.contains("the controller can spare"))
                .anyMatch(message -> message.contains("off the disk"));
        measure("three that keep 45,000 files in memory", start);
    }

    @SoloStory
    @Soak
    void whatIsJustWithinTheLimitsIsDeployed(Environment env) {
        cap(env);
        deploy(
                "16 MiB files, 63 MiB read",
                OversizedFiles.many(4, n -> OversizedFiles.padding(n + ".yaml", (n == 0 ? 15 : 16) * MIB)));
        deploy("49,950 files", OversizedFiles.many(49_900, n -> Edit.file("d%d/%d.txt".formatted(n / 1000, n), "")));
        deploy(
                "a chart of 12 MiB",
                Edit.all(List.of(OversizedFiles.packedChart(12), Charts.template(configMap("a", "1")))));
        deploy("16 objects of 1 MB", OversizedFiles.objects(16, 1_000_000));
    }

    @SoloStory
    @Soak
    void twentyThousandObjectsFitAndASecondSuchAppIsRefused(Environment env) {
        cap(env);
        App app = app();
        // Delete it before the controller is restarted, which would otherwise load all its objects again.
        env.onCleanup(() -> {
            app.gitSync().delete();
            await().atMost(Duration.ofMinutes(5)).until(() -> !app.gitSync().exists());
        });
        Instant start = Instant.now();
        String revision = app.repo().push(OversizedFiles.objects(20_000, 900));
        meanwhile(app, app.requestSync()).assertTrue("Applied");
        await().atMost(Duration.ofMinutes(5)).untilAsserted(() -> app.status().assertTrue("Recorded"));
        app.state().awaitRevision(revision);
        measure("20,000 objects", start);

        start = Instant.now();
        App second = app();
        second.repo().push(OversizedFiles.objects(20_000, 900));
        meanwhile(second, second.requestSync())
                .assertFalse("Applied", "RenderFailed")
                .contains("the controller can spare");
        measure("20,000 more", start);

        start = Instant.now();
        app.deploy(configMap("one-more", "1"));
        neighbour.deploy(Charts.shop("1.0.0"));
        measure("a change and a chart beside 20,000 objects", start);
    }

    /** Its server sends files as they are, so that the time taken is the controller's. */
    private App app() {
        App app = env.app();
        app.repo().bare().run("config", "pack.window", "0");
        app.repo().bare().run("config", "pack.compression", "0");
        return app;
    }

    private void refuseEach(List<OversizedFiles> all) {
        App app =
                app().configure("{source: {path: app}, kustomize: {substitute: {seed: %s}}}".formatted("x".repeat(13)));
        String running = app.deploy(configMap("settings", "1").under("app"));
        for (OversizedFiles oversized : all) {
            app.repo().push(without("app"), oversized.files().under("app"));
            Instant start = Instant.now();

            Status status = meanwhile(app, app.requestSync());

            status.assertFalse("Applied", "RenderFailed").contains(oversized.words());
            assertThat(status.appliedRevision()).isEqualTo(running);
            measure(oversized.limit(), start);
        }
        app.configMap("settings").patchAs("kubectl-patch", "data: {release: hotfix}");
        app.configMap("settings").await(".data.release", "1");
        app.deploy(without("app"), configMap("settings", "2").under("app"));
    }

    private void refuse(OversizedRepository oversized) {
        App app = app();
        String running = app.deploy(configMap("settings", "1"));
        oversized.grow().accept(app.repo());
        Instant start = Instant.now();

        Status status = meanwhile(app, app.requestSync());

        status.assertFalse("Fetched", "SourceUnavailable").contains(oversized.words());
        assertThat(status.appliedRevision()).isEqualTo(running);
        measure(oversized.limit(), start);
        app.gitSync().delete();
    }

    private void refuseChart(String limit, String repository, String words) {
        App app = app().configure("helm: {chart: {repository: '%s', name: big, version: 1.x}}".formatted(repository));
        app.repo().push(Edit.file("values.yaml", ""));
        Instant start = Instant.now();
        meanwhile(app, app.requestSync()).assertFalse("Applied", "RenderFailed").contains(words);
        measure(limit, start);
        app.gitSync().delete();
    }

    private void deploy(String what, Edit files) {
        App app = app();
        app.repo().push(files, configMap("settings", "1"));
        Instant start = Instant.now();
        meanwhile(app, app.requestSync()).assertTrue("Applied");
        measure(what, start);
    }

    /** Makes the neighbour deploy commits until {@code app} has handled its own. */
    private Status meanwhile(App app, String token) {
        return await().atMost(Duration.ofMinutes(30))
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(300))
                .until(
                        () -> {
                            neighbour.deploy(
                                    configMap("beside", UUID.randomUUID().toString()));
                            return app.status();
                        },
                        status -> status.at(".lastHandledSync").equals(token));
    }

    private void measure(String what, Instant start) {
        long peak = memory.take();
        System.out.printf(
                "%-45s %6.1f s %4d MiB%n",
                what, Duration.between(start, Instant.now()).toMillis() / 1000.0, peak);
        assertThat(peak).as("MiB at the peak of: %s", what).isBetween(1L, (long) CAP_MIB);
    }
}
