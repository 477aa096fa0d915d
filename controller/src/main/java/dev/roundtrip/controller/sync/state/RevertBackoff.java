package dev.roundtrip.controller.sync.state;

import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.renderer.manifest.FieldPath;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Paces the undoing of one object, so that a fight or a refusal does not become a busy loop. */
public final class RevertBackoff {
    /** A field undone this often, with no calm in between, is contested. */
    private static final int ROUNDS = 8;

    public static final Duration CALM = Duration.ofSeconds(15);

    public final Mailbox.Timer timer;

    /** Why the last attempt failed, or the empty string. */
    public String refusal = "";

    private final Map<FieldPath, Integer> rounds = new HashMap<>();
    private final Backoff backoff = new Backoff();
    private Instant notBefore = Instant.EPOCH;
    private Instant lastRound = Instant.EPOCH;
    private String rival = "";

    public RevertBackoff(Mailbox.Timer timer) {
        this.timer = timer;
    }

    /** @param fields with who changed each; {@link FieldPath#ROOT} stands for the deleted object */
    public void undone(Map<FieldPath, String> fields, Instant now) {
        fields.forEach((path, manager) -> {
            if (rounds.merge(path, 1, Integer::sum) >= ROUNDS) {
                rival = manager;
            }
        });
        refusal = "";
        lastRound = now;
        if (contested().isEmpty()) {
            backoff.reset();
        }
        notBefore = contested().isEmpty() ? now : now.plus(backoff.next());
    }

    public void failed(String why, Instant now) {
        refusal = why;
        lastRound = now;
        notBefore = now.plus(backoff.next());
    }

    /** How long to hold off. A field that is not part of the fight does not wait for it. */
    public Duration delay(Set<FieldPath> fields, Instant now) {
        boolean paced = !refusal.isEmpty() || contested().containsAll(fields);
        return paced && now.isBefore(notBefore) ? Duration.between(now, notBefore) : Duration.ZERO;
    }

    public void hurry() {
        notBefore = Instant.EPOCH;
    }

    public boolean isOver(Instant now) {
        return !now.isBefore(lastRound.plus(CALM).minusMillis(100));
    }

    public Set<FieldPath> contested() {
        return rounds.entrySet().stream()
                .filter(field -> field.getValue() >= ROUNDS)
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    public String rival() {
        return rival;
    }
}
