package dev.roundtrip.controller.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.Resource;
import dev.roundtrip.controller.health.Health;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.YamlReader;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(
        name = "install",
        description = "Install the GitSync CRD, or print it.",
        footer = {"", "Example:", "  roundtrip install --crds-only"})
final class InstallCommand implements Callable<Integer> {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Invocation invocation;

    @Option(names = "--crds-only", description = "Only the CRD. Required.")
    private boolean crdsOnly;

    @Option(names = "--export", description = "Print it instead, with no cluster.")
    private boolean export;

    InstallCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (!crdsOnly) {
            throw new Failure("this version installs only the CRD, not a controller in the cluster."
                    + " Run roundtrip install --crds-only, then start the controller with roundtrip run");
        }
        byte[] yaml = Bundled.read(Bundled.CRD);
        if (export) {
            invocation.terminal().raw(new String(yaml, UTF_8));
            return 0;
        }
        JsonNode crd = YamlReader.read(Bundled.CRD, yaml);
        ObjectKey key = ObjectKey.of(crd);
        try (Cluster cluster = invocation.connect()) {
            String path = Resource.DEFINITIONS.path(key);
            cluster.api().apply(path, crd, true, false);
            Health health = Cluster.poll(
                    () -> served(cluster, path), seen -> seen.state() != Health.State.PROGRESSING, PATIENCE);
            if (health.state() != Health.State.HEALTHY) {
                throw new Failure(key + ": " + health.message() + ". See kubectl describe crd " + key.name());
            }
        }
        invocation.terminal().line(key + " is installed");
        return 0;
    }

    /** Discovery, on which the next command relies, follows a moment after the CRD is established. */
    private static Health served(Cluster cluster, String path) {
        Health health = Health.of(cluster.api().get(path));
        boolean unlisted = health.state() == Health.State.HEALTHY
                && cluster.api().find("/apis/" + GitSync.API_VERSION).isEmpty();
        return unlisted ? new Health(Health.State.PROGRESSING, "not served yet") : health;
    }
}
