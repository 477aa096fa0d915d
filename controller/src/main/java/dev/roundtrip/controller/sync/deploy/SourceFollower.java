package dev.roundtrip.controller.sync.deploy;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.spec.SourceSpec;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.fleet.OwnerRegistry;
import dev.roundtrip.controller.http.WebhookTarget;
import dev.roundtrip.controller.source.DeployInputs;
import dev.roundtrip.controller.source.GitSourceProvider;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.Ref;
import dev.roundtrip.git.Resolution;
import dev.roundtrip.git.Revision;
import dev.roundtrip.git.remote.Remote;
import dev.roundtrip.git.signing.TrustedKeys;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Ties a GitSync to the poller of its repository, and to the webhooks and requests that hurry it. */
public final class SourceFollower {
    private record Wanted(Remote remote, Ref ref, Optional<TrustedKeys> signers, Duration interval) {}

    private final App app;
    private final Runnable onFetch;
    private @Nullable Wanted wanted;
    private volatile GitSourceProvider.@Nullable Lease lease;
    private volatile @Nullable WebhookTarget webhook;
    private volatile String branch = "";
    private String token = "";
    private long tokenRound;

    /** @param onFetch runs on the loop after each fetch that found a commit */
    public SourceFollower(App app, Runnable onFetch) {
        this.app = app;
        this.onFetch = onFetch;
    }

    public void configure(Specs.Lookup lookup) {
        GitSync sync = app.sync();
        SourceSpec source = sync.spec().source();
        Wanted before = wanted;
        Reason failure = Reason.UNVERIFIED;
        try {
            Optional<TrustedKeys> signers = Specs.signers(sync, lookup);
            failure = Reason.SOURCE_UNAVAILABLE;
            Wanted now = new Wanted(
                    Specs.remote(sync, source.url(), source.secretRef(), lookup),
                    sync.spec().deployedRef(),
                    signers,
                    source.interval());
            if (!now.equals(before)) {
                follow(now);
            }
        } catch (Refusal | GitException e) {
            close();
            failed(failure, String.valueOf(e.getMessage()));
        }
        announce();
        byte[] secret = sync.spec()
                .webhook()
                .flatMap(hook -> lookup.apply(Specs.keyOf(sync, hook.secretRef())))
                .orElse(Map.of())
                .get("token");
        webhook = secret == null ? null : new WebhookTarget(source.url(), secret, this::wants, this::hurry);
        app.deployer.reconfigured(
                DeployInputs.of(sync, app.recorder.head().deploys(), lookup), before != null && before.equals(wanted));
    }

    /** The branch that is deployed, or the empty string. */
    public String branch() {
        return branch;
    }

    /** From any thread. */
    public @Nullable WebhookTarget webhook() {
        return webhook;
    }

    /** From any thread. */
    public void hurry() {
        GitSourceProvider.Lease current = lease;
        if (current != null) {
            current.request();
        }
    }

    /** The token is acknowledged once a fetch that began after this call has been deployed, or has failed. */
    public void request(String newToken) {
        GitSourceProvider.Lease current = lease;
        if (current == null) {
            app.status.handledSync(newToken);
        } else {
            token = newToken;
            tokenRound = current.request();
        }
    }

    /** Tells the others what this GitSync follows, as soon as that is known, since their pruning may have to wait for it. */
    public void announce() {
        GitSyncSpec spec = app.sync().spec();
        // Not the pin of a rollback: an object that it drops may belong with a GitSync that is yet to be rolled back
        // too.
        OwnerRegistry.Following following = OwnerRegistry.Following.of(spec.source(), branch);
        boolean takes = spec.mode() == GitSyncSpec.Mode.APPLY && !app.sync().deleting();
        app.services.board().follow(app.id, takes ? following : null);
    }

    public void close() {
        GitSourceProvider.Lease current = lease;
        lease = null;
        wanted = null;
        if (current != null) {
            current.close();
        }
    }

    private void follow(Wanted now) throws GitException {
        close();
        wanted = now;
        branch = now.ref() instanceof Ref.Branch(String name) ? name : "";
        tokenRound = 0;
        lease = app.services
                .sources()
                .follow(
                        now.remote(),
                        now.ref(),
                        now.signers(),
                        now.interval(),
                        result -> app.mailbox.post(() -> fetched(now, result)));
    }

    private void fetched(Wanted by, GitSourceProvider.Fetched result) {
        if (!by.equals(wanted)) {
            return;
        }
        String answered = result.round() >= tokenRound ? token : "";
        token = answered.isEmpty() ? token : "";
        switch (result.resolution()) {
            case Resolution.Found(Revision revision) -> {
                app.meters.fetches.increment();
                branch = revision.branch();
                announce();
                onFetch.run();
                if (result.objection().isPresent()) {
                    failed(Reason.UNVERIFIED, result.objection().get());
                    app.reporter.refused(
                            revision.id(),
                            Outcome.failed(Reason.UNVERIFIED, result.objection().get()));
                    app.status.handledSync(answered);
                } else {
                    app.status.fetched(Outcome.succeeded("Fetched " + Revision.shortId(revision.id())));
                    app.deployer.fetched(result.repository(), revision, answered, this::hurry);
                }
            }
            case Resolution.Failed(String message) -> {
                app.meters.failedFetches.increment();
                failed(Reason.SOURCE_UNAVAILABLE, message);
                app.status.handledSync(answered);
            }
        }
    }

    private void failed(Reason reason, String message) {
        app.status.fetched(Outcome.failed(reason, message));
        app.firstRenderKnown();
    }

    private boolean wants(String pushed) {
        GitSyncSpec spec = app.sync().spec();
        String stateBranch = spec.state().branchFor(app.services.settings().clusterName());
        return switch (spec.deployedRef()) {
            case Ref.Branch(String name) -> pushed.equals("refs/heads/" + name);
            case Ref.DefaultBranch _ ->
                branch.isEmpty() ? !pushed.equals("refs/heads/" + stateBranch) : pushed.equals("refs/heads/" + branch);
            case Ref.Tag(String name) -> pushed.equals("refs/tags/" + name);
            case Ref.Semver _ -> pushed.startsWith("refs/tags/");
            case Ref.Commit _ -> false;
        };
    }
}
