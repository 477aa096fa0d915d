package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.Durations;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncSpec;
import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.controller.api.ReclaimRequest;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "reclaim",
        description = "Let Git win once over kept fields.",
        footer = {"", "Example:", "  roundtrip reclaim shop deployment/web .spec.replicas"})
final class ReclaimCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(index = "0", paramLabel = "NAME", description = "The GitSync.")
    private String name = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "OBJECT",
            description = ObjectArgument.HELP + " Default: every object.")
    private @Nullable String object;

    @Parameters(
            index = "2",
            arity = "0..1",
            paramLabel = "PATH",
            description = "A field and all below it. Default: every field.")
    private FieldPath path = FieldPath.ROOT;

    @Mixin
    private final ObjectArgument objects = new ObjectArgument();

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait for the controller. Default: 30s.")
    private Duration timeout = Duration.ofSeconds(30);

    ReclaimCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws InterruptedException {
        try (Cluster cluster = invocation.connect()) {
            GitSync sync = cluster.gitSync(name);
            requireWilling(sync);
            Optional<ObjectKey> key =
                    Optional.ofNullable(object).map(text -> existing(cluster, objects.resolve(text, cluster, sync)));
            ReclaimRequest request = new ReclaimRequest(UUID.randomUUID().toString(), key, path);
            cluster.annotate(sync, Markers.RECLAIM, request.print());
            Predicate<GitSync> done = seen -> seen.status().lastHandledReclaim().equals(request.id());
            if (!done.test(Cluster.poll(() -> cluster.gitSync(name), done, timeout))) {
                throw new Failure("the controller has not answered in " + Durations.print(timeout)
                        + ". Check that it is running: the request stands until then. " + howToWithdraw(sync));
            }
            invocation
                    .terminal()
                    .line("Reclaimed " + (path.length() == 0 ? "the kept fields" : path.toString()) + " of "
                            + key.map(ObjectKey::toString).orElse("GitSync " + sync.id()));
            return 0;
        }
    }

    private static void requireWilling(GitSync sync) {
        String subject = "GitSync " + sync.id();
        if (sync.spec().suspend()) {
            throw new Failure(subject + " is suspended. Run roundtrip resume " + sync.name() + " first");
        }
        if (sync.spec().mode() == GitSyncSpec.Mode.OBSERVE) {
            throw new Failure(subject + " only observes. Set its spec.mode to Apply first");
        }
        if (hasPendingRequest(sync)) {
            throw new Failure(
                    subject + " has a reclaim still waiting, which this one would replace. " + howToWithdraw(sync));
        }
    }

    private static boolean hasPendingRequest(GitSync sync) {
        try {
            return sync.pendingReclaim().isPresent();
        } catch (IllegalArgumentException unreadable) {
            return false;
        }
    }

    private static String howToWithdraw(GitSync sync) {
        return "To withdraw it, run kubectl annotate gitsync " + sync.name() + " -n " + sync.namespace() + " "
                + Markers.RECLAIM + "-";
    }

    /** Catches a misspelt name, which would otherwise succeed at nothing. Reclaiming needs no right to the object itself. */
    private static ObjectKey existing(Cluster cluster, ObjectArgument.Resolved target) {
        try {
            if (cluster.api().find(target.path()).isEmpty()) {
                throw target.missing();
            }
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
        }
        return target.key();
    }
}
