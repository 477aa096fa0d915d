package dev.roundtrip.e2e.stories.render;

import static dev.roundtrip.e2e.harness.fixtures.Edit.file;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.SimpleFileServer;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.replicas.Shard;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;

/** What a controller refuses unless it was started with a flag. */
class AllowFlagsIT {
    @Story
    @LongRun
    void aLocalRepositoryAndARemoteFileAreDeployedOnlyWhereAllowed(App app, Environment env) throws IOException {
        app.attempt(file("kustomization.yaml", "resources: ['%s']".formatted(serve(env, configMap("shared", "1")))))
                .assertFalse("Applied", "RenderFailed")
                .contains("--allow-remote-bases");
        app.configure(
                "source: {url: '%s'}".formatted("file://" + app.repo().hosted().path()));
        app.awaitFalse("Fetched", "SourceUnavailable").contains("--allow-file-urls");

        Shard shard = new Shard(env);
        shard.replica("--allow-file-urls", "--allow-remote-bases");
        shard.take(app);

        app.awaitApplied(app.repo().tip("main"));
        app.state().await("live", app.configMap("shared"), ".data.release", "1");
    }

    private static String serve(Environment env, Fixture manifest) throws IOException {
        Path folder = env.folder().toAbsolutePath();
        manifest.apply(folder);
        HttpServer server = SimpleFileServer.createFileServer(
                new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0),
                folder,
                SimpleFileServer.OutputLevel.NONE);
        server.start();
        env.onCleanup(() -> server.stop(0));
        return "http://127.0.0.1:%d/%s.yaml".formatted(server.getAddress().getPort(), manifest.name());
    }
}
