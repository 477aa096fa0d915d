package dev.roundtrip.controller.forge;

import dev.roundtrip.controller.api.CommitStatus;
import dev.roundtrip.git.Credentials;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.Remote;
import dev.roundtrip.git.Repositories;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** All commit statuses that wait to be posted. No method blocks, and a slow server holds up only its own. */
public final class Outbox {
    /** @param remote the source, with the credentials for its API */
    public record Target(Forge forge, Remote remote) {}

    /** Rate limits are counted for an account, whatever the repository. */
    private record Account(CommitStatus.Provider provider, String api, Credentials credentials) {}

    private final Repositories repositories;
    private final Runnable fence;
    private final Map<Account, Lane> lanes = new HashMap<>();

    /** @param fence throws once this process may no longer write */
    public Outbox(Repositories repositories, Runnable fence) {
        this.repositories = repositories;
        this.fence = fence;
    }

    /**
     * Replaces what waits under the same context for the same commit.
     *
     * @param listener hears of each try, on another thread
     */
    public synchronized void submit(Target target, Post post, Consumer<Answer> listener) {
        lanes.values().removeIf(lane -> lane.isIdle(Instant.now()));
        Forge forge = target.forge();
        lanes.computeIfAbsent(
                        new Account(
                                forge.provider(), forge.api(), target.remote().credentials()),
                        _ -> new Lane(new Pace(forge.provider() == CommitStatus.Provider.GITHUB)))
                .add(new Lane.Entry(post, () -> send(target, post), listener));
    }

    public synchronized void withdraw(String context) {
        lanes.values().forEach(lane -> lane.withdraw(context));
    }

    private Answer send(Target target, Post post) {
        try {
            fence.run();
            return new StatusApi(target.forge(), repositories.login(target.remote())).post(post);
        } catch (GitException e) {
            return new Answer(Answer.Kind.REFUSED, String.valueOf(e.getMessage()));
        } catch (RuntimeException | Error e) {
            // Its message may quote a header.
            return new Answer(
                    Answer.Kind.FAILED, "Unexpected " + e.getClass().getSimpleName() + ". It is tried again.");
        }
    }
}
