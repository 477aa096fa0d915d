package dev.roundtrip.controller.cluster;

import dev.roundtrip.controller.concurrent.InternalErrors;
import dev.roundtrip.controller.plan.write.RemovalPatch;
import dev.roundtrip.controller.sync.observe.Quarantine;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why something cannot be done, in Roundtrip's own words. Whoever catches it knows which object it is about. */
public final class Refusal extends RuntimeException {
    public Refusal(String message) {
        super(message);
    }

    /** Whether the server does not know an object's kind, or cannot reach whoever serves it. */
    public static boolean isAboutKind(ApiException e) {
        return e.code() == 503 || (e.isNotFound() && !e.text().contains("\" not found"));
    }

    /** Any failure of a request, with the way out where one is known. It is not yet redacted. */
    public static String explain(Throwable failure, String identity) {
        return explain(failure, identity, null);
    }

    /** @param written the manifest that was being written, if any was */
    public static String explain(Throwable failure, String identity, @Nullable Manifest written) {
        if (failure instanceof Refusal) {
            return String.valueOf(failure.getMessage());
        }
        if (!(failure instanceof ApiException refusal)) {
            return InternalErrors.describe(failure instanceof Quarantine.SetAside aside ? aside.fault : failure);
        }
        String text = refusal.text().replaceFirst("^failed to create typed patch object \\([^)]*\\): ", "");
        if (text.contains("duplicate entries for key")) {
            return text + ". Remove one of the entries, or make their keys differ" + orPatch(text, written);
        }
        if (text.contains("field not declared in schema")) {
            return text + ". Check the field's spelling and indentation" + orPatch(text, written);
        }
        if (text.contains("expected string, got")) {
            return text.replaceAll("got &[^\\s{]++\\{[^}]*+}?", "got another type") + ". Quote the value";
        }
        boolean unauthorised =
                refusal.isForbidden() && (text.contains(" cannot ") || text.contains("watch was refused"));
        return unauthorised
                ? text + ". Grant that to " + identity + ", or set spec.serviceAccountName to an account that has it"
                : text;
    }

    private static String orPatch(String refusal, @Nullable Manifest written) {
        return Optional.ofNullable(written)
                .flatMap(manifest -> RemovalPatch.of(refusal, manifest.tree()))
                .map(patch ->
                        ". If you cannot edit the file, add this to the GitSync's spec.kustomize.patches: " + patch)
                .orElse("");
    }
}
