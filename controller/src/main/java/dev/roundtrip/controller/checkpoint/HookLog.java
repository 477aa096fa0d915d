package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.controller.plan.order.Hook;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which hooks have run for the newest render that has hooks.
 *
 * @param render identifies that render, or is empty
 * @param serial counts renders and retries, to tell a hook's object from one that an earlier run left
 * @param install whether this is the GitSync's first render
 * @param onDelete the hooks to run when the GitSync is deleted. They are saved because Git may be unreachable by then
 */
public record HookLog(
        String render, int serial, boolean install, boolean finished, Map<String, Run> runs, List<Manifest> onDelete) {
    public static final HookLog EMPTY = new HookLog("", 0, false, false, Map.of(), List.of());

    public enum State {
        /** Saved before the object is created. */
        STARTED,
        SUCCEEDED,
        FAILED
    }

    /** One run of a hook. Its object is annotated with the token. It is tidied once its delete policy is applied. */
    public record Run(
            ObjectKey key,
            String apiVersion,
            String token,
            Instant started,
            State state,
            String message,
            boolean tidied) {
        public Run ended(State result, String why) {
            return new Run(key, apiVersion, token, started, result, why, false);
        }

        public Run tidy() {
            return new Run(key, apiVersion, token, started, state, message, true);
        }
    }

    public HookLog {
        runs = Map.copyOf(runs);
        onDelete = List.copyOf(onDelete);
    }

    /** Whether a hook's Job or Pod has been started and has not ended. */
    public boolean isRunning() {
        return runs.values().stream().anyMatch(run -> run.state() == State.STARTED && Hook.runs(run.key()));
    }

    public HookLog begin(String newRender, boolean first) {
        return new HookLog(newRender, serial + 1, first, false, Map.of(), onDelete);
    }

    /** @param run null to forget the hook's run */
    public HookLog with(String hook, @Nullable Run run) {
        Map<String, Run> all = new HashMap<>(runs);
        all.compute(hook, (_, _) -> run);
        return new HookLog(render, serial, install, finished, all, onDelete);
    }

    /** Forgets the runs that failed or have not ended, so that those hooks run again. */
    public HookLog retrying() {
        Map<String, Run> kept = new HashMap<>(runs);
        // A supporting object that a delete policy removed, such as a failed Job's service account, is needed again.
        kept.values().removeIf(run -> run.state() != State.SUCCEEDED || (run.tidied() && !Hook.runs(run.key())));
        return finished ? this : new HookLog(render, serial + 1, install, false, kept, onDelete);
    }

    public HookLog finish(List<Manifest> deleteHooks) {
        return new HookLog(render, serial, install, true, Map.of(), deleteHooks);
    }
}
