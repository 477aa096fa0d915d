package dev.roundtrip.controller.sync.run;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.cluster.AccessReview;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.fleet.Dependencies;
import dev.roundtrip.controller.sync.App;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Holds a deploy back until the GitSyncs in its {@code dependsOn} are applied and healthy. */
public final class DependencyGate {
    private DependencyGate() {}

    public static Optional<DeployBlocked> check(App app, DeployRun.Job job) {
        List<String> others = Dependencies.of(job.sync());
        if (others.isEmpty() || job.sync().spec().mode() == GitSyncSpec.Mode.OBSERVE) {
            return Optional.empty();
        }

        app.services.board().hurryIfBehind(app.id, others, job.revision().id());
        return app.services
                .dependencies()
                .check(
                        job.sync(),
                        job.revision().id(),
                        readable(app, job.sync()),
                        () -> app.mailbox.post(app.deployer::wake));
    }

    /** The GitSyncs that a message may tell of: those beside this one, and the dependencies that its identity may get. */
    private static Predicate<String> readable(App app, GitSync sync) {
        if (app.api.user().isEmpty()) {
            return _ -> true;
        }
        Set<String> granted = sync.dependencies().stream()
                .filter(each -> !each.namespace().equals(sync.namespace())
                        && AccessReview.isAllowed(app.api, "get", ApiResource.GIT_SYNCS, each.namespace(), each.name()))
                .map(each -> each.namespace() + "/" + each.name())
                .collect(Collectors.toSet());
        return other -> other.startsWith(sync.namespace() + "/") || granted.contains(other);
    }
}
