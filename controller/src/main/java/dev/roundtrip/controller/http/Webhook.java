package dev.roundtrip.controller.http;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides who a delivery is for. Its answers show in the sender's delivery log, so they say why nothing happened. */
final class Webhook {
    static final Answer UNVERIFIED = new Answer(
            401,
            "No GitSync's token verifies X-Hub-Signature-256. Set the webhook's secret to the token in the Secret that spec.webhook.secretRef names.");

    static final Answer FLOOD = new Answer(
            429,
            "Too many deliveries that no token verifies. " + UNVERIFIED.text().strip());

    static final Answer FETCHING = new Answer(202, "Fetching.");

    private static final Answer PACED =
            new Answer(429, "Too many pushes to this repository at once. One fetch for them all follows in a second.");

    private final Supplier<List<WebhookTarget>> targets;
    private final FetchPace pace;

    Webhook(Supplier<List<WebhookTarget>> targets, Executor fetches) {
        this.targets = targets;
        this.pace = new FetchPace(fetches);
    }

    /** Also for the answer of another replica. */
    static boolean isUnverified(Answer answer) {
        return answer.status() == UNVERIFIED.status() || answer.equals(FLOOD);
    }

    /** A delivery that names no event counts as a push. Nothing is parsed before it is verified. */
    Answer deliver(@Nullable String event, Signature signature, byte[] body) {
        List<WebhookTarget> signers = signature.signers(body, targets.get());
        if (signers.isEmpty()) {
            return UNVERIFIED;
        }
        if (event != null && !event.equals("push")) {
            return new Answer(202, event.equals("ping") ? "pong" : "Ignored: only push events cause a fetch.");
        }
        Optional<PushEvent> push = PushEvent.parse(body);
        if (push.isEmpty()) {
            return new Answer(400, "The body is neither a JSON object nor a form with one in its payload field.");
        }
        List<WebhookTarget> users = signers.stream().filter(push.get()::isAbout).toList();
        if (users.isEmpty()) {
            return new Answer(202, "Ignored: no GitSync with this token has this repository as its source.url.");
        }
        List<WebhookTarget> followers =
                users.stream().filter(push.get()::isWantedBy).toList();
        if (followers.isEmpty()) {
            return new Answer(202, "Ignored: no GitSync follows this ref.");
        }
        return pace.fetch(followers) ? FETCHING : PACED;
    }
}
