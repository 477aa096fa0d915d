package dev.roundtrip.controller.user;

import dev.roundtrip.controller.checkpoint.UnreadableCheckpointException;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.kubeconfig.KubeconfigException;
import dev.roundtrip.git.GitException;
import dev.roundtrip.renderer.model.RenderException;

/** Ends a command or a dashboard action with a one-line message, which gives the cause and then what to do. */
public final class Failure extends RuntimeException {
    public Failure(String message) {
        super(message);
    }

    /** Describes any exception in one line, with advice where there is some. */
    public static String describe(Exception failure) {
        return switch (failure) {
            case Failure _,
                    KubeconfigException _,
                    Refusal _,
                    UnreadableCheckpointException _,
                    GitException _,
                    RenderException _ -> String.valueOf(failure.getMessage());
            case ApiException refusal when refusal.getCause() instanceof KubeconfigException -> refusal.text();
            case ApiException refusal -> advise(refusal);
            default -> "unexpected " + failure;
        };
    }

    private static String advise(ApiException refusal) {
        return switch (refusal.code()) {
            case 0 ->
                refusal.text() + ". Check that the cluster is up, or choose another with --context or --kubeconfig";
            case 401 -> "the cluster refused your credentials. Log in again, or choose another --context";
            case 403 ->
                refusal.text() + ". Ask the cluster's administrator for that right, or choose another --context";
            default -> refusal.text();
        };
    }
}
