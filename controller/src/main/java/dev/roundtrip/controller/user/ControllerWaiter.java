package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.json.Durations;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.status.Condition;
import dev.roundtrip.controller.api.status.ConditionType;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.renderer.manifest.Json;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import tools.jackson.databind.node.ObjectNode;

/**
 * How one command or button waits for the controller. It ends with the answer, once no controller is serving the
 * GitSync, or when the time is up. Without an answer, it says what has become of the request:
 *
 * <ul>
 *   <li>A request to do something once is not sent, or is taken back, so that it cannot surprise anyone later.
 *   <li>A setting stays stored. If it only stops Roundtrip from writing, it needs no controller to be true.
 * </ul>
 */
public final class ControllerWaiter {
    /** A GitSync that has just been created or relabelled is truly unserved for a moment. */
    public static final Duration GRACE = Duration.ofSeconds(2);

    /** Long enough for a controller to start, or for another replica to take over. */
    private static final Duration RESTART = Duration.ofSeconds(15);

    private static final int TRIES = 5;

    enum Ending {
        ANSWERED,
        /** The time ran out while a controller was at work. */
        OVERDUE,
        UNSERVED,
        /** The API server does not answer, or the controller cannot work on the GitSync. */
        BLOCKED
    }

    /** @param silence why there is no answer, as a clause. Empty if there is one */
    record End(GitSync sync, Optional<String> silence, Ending ending) {
        boolean unserved() {
            return ending == Ending.UNSERVED;
        }

        /** Whether more time would not have helped, so that the last status says nothing of the result. */
        boolean isCutShort() {
            return unserved() || ending == Ending.BLOCKED;
        }
    }

    private final ClusterClient cluster;
    private final Duration timeout;
    private final Consumer<String> progress;
    private final long started = System.nanoTime();
    private Duration grace;

    /**
     * @param timeout for all waits together
     * @param grace how long the GitSync may be unserved before waiting ends
     * @param progress is told what is being waited for
     */
    public ControllerWaiter(ClusterClient cluster, Duration timeout, Duration grace, Consumer<String> progress) {
        this.cluster = cluster;
        this.timeout = timeout;
        this.grace = grace;
        this.progress = progress;
    }

    /** For a command that may well follow {@code install} and {@code create}, while the controller is still starting. */
    public static Duration graceForFirstDeploy(GitSync sync) {
        return sync.status().conditions().isEmpty() ? RESTART : GRACE;
    }

    Duration timeout() {
        return timeout;
    }

    boolean isOverdue() {
        return !left().isPositive();
    }

    /** Call it before a request that must not lie in wait. From then on, waiting outlasts a restart of the controller. */
    void requireController(GitSync sync) throws InterruptedException {
        HeartbeatReader heartbeats = new HeartbeatReader(cluster.api());
        Liveness serving = ClusterClient.poll(
                () -> heartbeats.of(cluster.gitSync(sync.name())),
                now -> !now.isAbsent(),
                Collections.min(List.of(grace, left())));
        if (serving.isAbsent()) {
            throw new Failure(
                    unserved(sync, serving) + ". Nothing was changed or left pending. Start it, and try again");
        }
        grace = RESTART;
    }

    /**
     * Leaves a request in an annotation, and gives the GitSync as it is once the controller has answered.
     *
     * @throws Failure if there is no answer
     */
    GitSync request(GitSync sync, String annotation, String value, Predicate<GitSync> answered)
            throws InterruptedException {
        requireController(sync);
        cluster.annotate(sync, annotation, value);
        End end = until(sync, answered);
        if (end.silence().isEmpty()) {
            return end.sync();
        }
        String silence = end.silence().get();
        try {
            return takeBack(sync, annotation, value, answered)
                    .orElseThrow(() -> new Failure(silence
                            + ". The request is taken back, but whatever the controller had begun goes on. See "
                            + CommandHint.of(sync, "status")));
        } catch (ApiException e) {
            throw new Failure(silence + ". The request is still pending. To take it back, run "
                    + CommandHint.kubectl(sync, "annotate", annotation + "-"));
        }
    }

    /**
     * Waits for the controller to act on a setting that has been stored.
     *
     * @param setting such as "The release"
     * @throws Failure if it does not
     */
    GitSync effectOf(String setting, GitSync sync, Predicate<GitSync> taken) throws InterruptedException {
        return effectOf(setting, until(sync, taken));
    }

    /**
     * The same for a setting that stops Roundtrip from writing. A controller that is down writes nothing and obeys the
     * setting when it starts, so that is only worth a warning.
     */
    ActionResult awaitPause(String setting, GitSync sync, Predicate<GitSync> taken, String done)
            throws InterruptedException {
        End end = until(sync, taken);
        if (end.unserved()) {
            return ActionResult.of(setting + " is stored, and counts as soon as a controller starts")
                    .withWarning(end.silence().orElseThrow());
        }
        effectOf(setting, end);
        return ActionResult.of(done);
    }

    private static GitSync effectOf(String setting, End end) {
        if (end.silence().isPresent()) {
            throw new Failure(end.silence().get() + ". " + setting
                    + " stays stored, and takes effect when a controller gets to it. See "
                    + CommandHint.of(end.sync(), "status"));
        }
        return end.sync();
    }

    /** Polls, which needs no right beyond {@code get}. A moment without the API server does not end it. */
    End until(GitSync sync, Predicate<GitSync> done) throws InterruptedException {
        Watch watch = new Watch(sync, done);
        return ClusterClient.poll(watch::look, end -> end.silence().isEmpty() || watch.isHopeless(), left());
    }

    /** One wait. */
    private final class Watch {
        private final Predicate<GitSync> done;
        private GitSync last;
        private long lastHope = System.nanoTime();
        private boolean hopeless;

        Watch(GitSync sync, Predicate<GitSync> done) {
            this.last = sync;
            this.done = done;
        }

        End look() {
            try {
                last = reread(last);
            } catch (ApiException e) {
                if (e.isRefusal()) {
                    throw e;
                }
                return stuck(e.text(), RESTART, Ending.BLOCKED);
            }
            if (done.test(last)) {
                return new End(last, Optional.empty(), Ending.ANSWERED);
            }
            Liveness serving = new HeartbeatReader(cluster.api()).of(last);
            if (serving.isAbsent()) {
                return stuck(unserved(last, serving), grace, Ending.UNSERVED);
            }
            Optional<Condition> ready =
                    last.status().condition(ConditionType.READY).filter(each -> each.status() != Condition.Status.TRUE);
            if (ready.filter(each -> each.reason().equals(Reason.RECORD_UNREADABLE.toString()))
                    .isPresent()) {
                return stuck(
                        "the controller cannot work on GitSync " + last.id() + ": "
                                + ready.get().message(),
                        RESTART,
                        Ending.BLOCKED);
            }
            lastHope = System.nanoTime();
            hopeless = false;
            progress.accept(ready.filter(DeployOutcome::isWaiting)
                    .map(Condition::message)
                    .orElse("Waiting for the controller"));
            String silence =
                    "the controller has not answered for GitSync " + last.id() + " in " + Durations.print(timeout)
                            + (serving.cause().isEmpty() ? "" : ", and " + serving.cause())
                            + ready.map(each -> ". It last said " + each.reason() + ": " + each.message())
                                    .orElse("");
            return new End(last, Optional.of(silence), Ending.OVERDUE);
        }

        boolean isHopeless() {
            return hopeless;
        }

        private End stuck(String why, Duration bearable, Ending ending) {
            hopeless = System.nanoTime() - lastHope >= bearable.toNanos();
            return new End(last, Optional.of(why), ending);
        }
    }

    private GitSync reread(GitSync sync) {
        GitSync now = cluster.gitSync(sync.name());
        if (!now.uid().equals(sync.uid())) {
            throw new Failure("GitSync " + sync.id() + " was deleted and created again meanwhile. Try again");
        }
        return now;
    }

    /** Gives the GitSync instead if the answer has come at the last moment. Someone else's later request stays. */
    private Optional<GitSync> takeBack(GitSync sync, String annotation, String value, Predicate<GitSync> answered) {
        for (int attempt = 1; ; attempt++) {
            ObjectNode json = cluster.gitSyncJson(sync.name());
            GitSync now = GitSync.read(json);
            if (answered.test(now)) {
                return Optional.of(now);
            }
            ObjectNode patch = Json.object();
            patch.putObject("metadata")
                    .put("resourceVersion", Json.text(json, "metadata", "resourceVersion"))
                    .putObject("annotations")
                    .putNull(annotation);
            try {
                if (value.equals(now.annotations().get(annotation))) {
                    cluster.patch(now, patch);
                }
                return Optional.empty();
            } catch (ApiException e) {
                if (!e.isConflict() || attempt == TRIES) {
                    throw e;
                }
            }
        }
    }

    private Duration left() {
        return timeout.minusNanos(System.nanoTime() - started);
    }

    private static String unserved(GitSync sync, Liveness serving) {
        return "no controller is serving GitSync " + sync.id() + ": " + serving.cause();
    }

    /** @throws Failure if the GitSync's settings keep the controller from writing anything */
    static void requireWriting(GitSync sync) {
        requireResumed(sync);
        if (sync.spec().mode() == GitSyncSpec.Mode.OBSERVE) {
            throw new Failure("GitSync " + sync.id() + " only observes. Set its spec.mode to Apply first");
        }
    }

    /** @throws Failure if the GitSync is suspended or being deleted */
    static void requireResumed(GitSync sync) {
        requireNotDeleting(sync);
        if (sync.spec().suspend()) {
            throw new Failure("GitSync " + sync.id() + " is suspended. First run " + CommandHint.of(sync, "resume"));
        }
    }

    static void requireNotDeleting(GitSync sync) {
        if (sync.deleting()) {
            throw new Failure("GitSync " + sync.id() + " is being deleted, and deploys nothing any more");
        }
    }
}
