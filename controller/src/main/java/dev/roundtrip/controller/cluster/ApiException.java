package dev.roundtrip.controller.cluster;

import dev.roundtrip.controller.kubeconfig.KubeconfigException;
import dev.roundtrip.controller.transport.Transport;
import dev.roundtrip.renderer.manifest.Json;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The API server rejected a request, or did not answer. The message can quote Secret values, so redact it. */
public final class ApiException extends RuntimeException {
    /** One validation error. {@code field} is in the API server's notation. */
    public record Cause(String type, String field, String message) {}

    private final int code;
    private final List<Cause> causes;
    private boolean inDoubt;

    private ApiException(int code, String message, List<Cause> causes, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.causes = causes;
    }

    static ApiException unreachable(String server, Throwable cause) {
        String why = Transport.describe(cause);
        return new ApiException(0, "no answer from the API server at " + server + ": " + why, List.of(), cause);
    }

    /** No request was sent, because no credential could be obtained. */
    static ApiException noLogin(KubeconfigException cause) {
        return new ApiException(401, String.valueOf(cause.getMessage()), List.of(), cause);
    }

    /** A validation error for a write that the API server would accept and then not carry out. */
    public static ApiException invalid(String field, String message) {
        List<Cause> causes = List.of(new Cause("FieldValueInvalid", field, message));
        return new ApiException(422, field + ": " + message, causes, null);
    }

    static ApiException of(int code, byte[] body) {
        try {
            JsonNode status = Json.parse(body);
            if (Json.text(status, "kind").equals("Status")) {
                return of(code, status);
            }
        } catch (JacksonException _) {
            // Unknown paths and unavailable aggregated APIs answer in plain text.
        }
        return of(code, new String(body, StandardCharsets.UTF_8).strip());
    }

    public static ApiException of(int code, String text) {
        return new ApiException(code, "HTTP " + code + (text.isEmpty() ? "" : ": " + text), List.of(), null);
    }

    public static ApiException of(int code, JsonNode status) {
        List<Cause> causes = status.at("/details/causes")
                .valueStream()
                .map(cause ->
                        new Cause(Json.text(cause, "reason"), Json.text(cause, "field"), Json.text(cause, "message")))
                .toList();
        return new ApiException(code, Json.text(status, "message"), causes, null);
    }

    /** The HTTP status, or 0 if the server did not answer. */
    public int code() {
        return code;
    }

    public List<Cause> causes() {
        return causes;
    }

    public String text() {
        return String.valueOf(getMessage());
    }

    public boolean isNotFound() {
        return code == 404;
    }

    public boolean isForbidden() {
        return code == 403;
    }

    public boolean isConflict() {
        return code == 409;
    }

    public boolean isInvalid() {
        return code == 422;
    }

    ApiException inDoubt() {
        inDoubt = true;
        return this;
    }

    /** Whether the connection closed during this write, so that it may have happened even if a retry was rejected. */
    public boolean isInDoubt() {
        return inDoubt;
    }

    /** Whether a write certainly did not happen. After a timeout or a server error it may have. */
    public boolean isRefusal() {
        if (inDoubt) {
            return false;
        }
        return (code >= 400 && code < 500) || (code == 500 && ApiErrors.isMalformedApply(this));
    }

    /** The result of a request, or empty if it fails in the expected way. */
    public static <T> Optional<T> unless(Predicate<ApiException> expected, Supplier<T> request) {
        try {
            return Optional.of(request.get());
        } catch (ApiException e) {
            if (expected.test(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
