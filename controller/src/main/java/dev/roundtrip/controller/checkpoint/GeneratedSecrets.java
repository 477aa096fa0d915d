package dev.roundtrip.controller.checkpoint;

import dev.roundtrip.controller.api.ReclaimRequest;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.Map;
import java.util.Set;

/**
 * Says which Secrets hold the values that a release generated.
 *
 * @param secrets for each Secret, the keys that hold a generated value
 * @param expected digests of what those keys held when the chart was rendered, and of what it rendered
 * @param reclaim the id of the last reclaim request that regenerated values, or empty
 */
public record GeneratedSecrets(Basis basis, Map<ObjectKey, Set<String>> secrets, Set<String> expected, String reclaim) {
    public enum Basis {
        /** The checkpoint does not say what the release generated. */
        NONE,
        /** Inferred from a later render of the same inputs. */
        PROBE,
        RENDER
    }

    public static final GeneratedSecrets UNKNOWN = new GeneratedSecrets(Basis.NONE, Map.of(), Set.of(), "");

    public GeneratedSecrets {
        secrets = Map.copyOf(secrets);
        expected = Set.copyOf(expected);
    }

    /** Whether the request asks to regenerate this key. A request that names no object never does. */
    public static boolean requestsKey(ReclaimRequest request, ObjectKey secret, String key) {
        return request.object().filter(secret::equals).isPresent()
                && (request.path().covers(FieldPath.of("data", key))
                        || request.path().covers(FieldPath.of("stringData", key)));
    }

    public boolean isRequestedBy(ReclaimRequest request) {
        return secrets.entrySet().stream()
                .anyMatch(secret ->
                        secret.getValue().stream().anyMatch(key -> requestsKey(request, secret.getKey(), key)));
    }

    @Override
    public String toString() {
        return secrets.toString();
    }
}
