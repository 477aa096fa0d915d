package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.Condition;
import dev.roundtrip.controller.api.ConditionType;
import dev.roundtrip.controller.api.Durations;
import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Markers;
import dev.roundtrip.controller.api.Reason;
import dev.roundtrip.controller.api.SyncToken;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * Reads from a GitSync what became of one request to sync.
 *
 * @param untilReady whether the app must be ready, or only the token's version of the chart applied
 */
public record SyncRequest(SyncToken token, boolean untilReady) {
    private static final Set<String> WAITING =
            Set.of(Reason.PROGRESSING.toString(), Reason.DEPENDENCY_NOT_READY.toString());

    public boolean isOver(GitSync sync) {
        if (!hasChart(sync)) {
            return settled(sync, ConditionType.APPLIED).isPresent();
        }
        return untilReady ? settled(sync, ConditionType.READY).isPresent() : isAnswered(sync);
    }

    /** What the GitSync is waiting for, if anything. */
    public Optional<String> progress(GitSync sync) {
        return sync.status()
                .condition(ConditionType.READY)
                .filter(ready -> WAITING.contains(ready.reason()))
                .map(Condition::message);
    }

    /** @throws Failure unless the request has succeeded */
    public String report(GitSync sync, Duration waited) {
        String subject = "GitSync " + sync.id();
        String chart = "chart version " + token.chartVersion();
        if (!isOver(sync)) {
            throw new Failure(subject + (untilReady ? " is not ready" : " has not applied " + chart) + " after "
                    + Durations.print(waited) + ": " + obstacle(sync));
        }
        if (!hasChart(sync)) {
            throw new Failure(subject + " has not applied " + chart + ": " + refusal(sync));
        }
        if (!untilReady) {
            return subject + " has applied " + chart;
        }
        Condition ready = settled(sync, ConditionType.READY).orElseThrow();
        if (ready.status() != Condition.Status.TRUE) {
            throw new Failure(subject + " is not ready: " + explain(ready));
        }
        return subject + " is ready: " + ready.message();
    }

    /** The condition, once it is about this request and the present spec, and is more than waiting. */
    private Optional<Condition> settled(GitSync sync, ConditionType type) {
        return sync.status()
                .condition(type)
                .filter(condition -> isAnswered(sync) && !WAITING.contains(condition.reason()));
    }

    private boolean isAnswered(GitSync sync) {
        return isHandled(sync) && sync.status().observedGeneration() == sync.generation();
    }

    /** Someone else's later request replaces this one, and answers for it. */
    private boolean isHandled(GitSync sync) {
        return sync.status().lastHandledSync().equals(token.print())
                || sync.status().lastHandledSync().equals(sync.annotations().get(Markers.SYNC_REQUESTED));
    }

    private boolean hasChart(GitSync sync) {
        return token.chartVersion().isEmpty()
                || bare(token.chartVersion()).equals(bare(sync.status().chartVersion()));
    }

    /** To Helm, v1.2.0 is 1.2.0. */
    private static String bare(String version) {
        return version.startsWith("v") ? version.substring(1) : version;
    }

    private String refusal(GitSync sync) {
        String previewed = sync.status().previewedChartVersion();
        Optional<String> failure = sync.status()
                .condition(ConditionType.READY)
                .filter(ready -> ready.status() == Condition.Status.FALSE && !WAITING.contains(ready.reason()))
                .map(SyncRequest::explain);
        Optional<String> notice = sync.status().notices().stream()
                .filter(text -> text.contains(token.chartVersion()))
                .findFirst();
        // A version that still waits has a notice of its own, which does not say why it failed.
        boolean offered = bare(previewed).equals(bare(token.chartVersion()));
        return (offered ? failure.or(() -> notice) : notice.or(() -> failure))
                .orElse(previewed.isEmpty() ? "no version is previewed" : "the previewed version is " + previewed);
    }

    private String obstacle(GitSync sync) {
        return sync.status()
                .condition(ConditionType.READY)
                .filter(ready -> isHandled(sync) || WAITING.contains(ready.reason()))
                .map(ready -> ready.message() + ". See roundtrip status " + sync.name())
                .orElse("the controller has not answered. Check that it is running, or give a longer --timeout");
    }

    private static String explain(Condition condition) {
        return condition.reason() + ": " + condition.message();
    }
}
