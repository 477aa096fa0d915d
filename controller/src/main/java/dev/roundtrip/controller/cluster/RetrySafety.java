package dev.roundtrip.controller.cluster;

import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import tools.jackson.databind.JsonNode;

/**
 * What a closed connection means for a request. The server may have carried it out, so it is sent again only if a
 * second copy can do nothing that the first did not. An apply, a merge patch, a replacement and a deletion name the
 * state that they want, and a repeat gets that same state or is refused by its preconditions.
 */
final class RetrySafety {
    /** How a request that got no answer has ended. */
    enum Failure {
        /** The server has certainly not seen it. */
        UNSENT,
        /** Its connection or stream was closed, as by a GOAWAY or a reset. */
        CUT,
        /** The server cannot be reached or trusted, or took too long, and asking again at once would not help. */
        LASTING
    }

    /** The JDK has no types for these. */
    private static final Set<String> UNSENT = Set.of("request not processed by peer", "too many concurrent streams");

    private RetrySafety() {}

    static Failure classify(Throwable failure) {
        List<Throwable> causes = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(16)
                .toList();
        if (causes.stream().anyMatch(RetrySafety::isPersistent)
                || causes.stream().noneMatch(IOException.class::isInstance)) {
            return Failure.LASTING;
        }
        return causes.stream().anyMatch(cause -> UNSENT.contains(String.valueOf(cause.getMessage())))
                ? Failure.UNSENT
                : Failure.CUT;
    }

    private static boolean isPersistent(Throwable cause) {
        String text = String.valueOf(cause.getMessage());
        return switch (cause) {
            case TimeoutException _, HttpTimeoutException _, GeneralSecurityException _, UnknownHostException _ -> true;
            case ProtocolException _ -> text.contains("proxy");
            case ConnectException _ -> !text.contains("reset");
            case SSLException _ -> text.contains("fatal alert") || text.contains("plaintext connection");
            default -> text.startsWith("Tunnel failed");
        };
    }

    /** A second copy of an object with a name is refused. With only {@code generateName}, it would be a second object. */
    static boolean isSafeCreation(String path, JsonNode object) {
        return isDryRun(path) || Json.text(object, "metadata", "generateName").isEmpty();
    }

    /**
     * Positions in a list shift, and a patch's tests can pass again after it has added an item, which would add two. A
     * resource version passes only once.
     */
    static boolean isSafePatch(String path, JsonNode operations) {
        return isDryRun(path)
                || operations.valueStream().noneMatch(RetrySafety::shiftsItems)
                || operations
                        .valueStream()
                        .anyMatch(each -> Json.text(each, "path").equals("/metadata/resourceVersion"));
    }

    /** Whether the stored object has all that was sent, and so is the one that a lost answer would have reported. */
    static boolean isCopyOf(JsonNode sent, JsonNode stored) {
        if (sent.isObject()) {
            return sent.propertyStream().allMatch(field -> isCopyOf(field.getValue(), stored.path(field.getKey())));
        }
        if (sent.isArray()) {
            return sent.size() == stored.size()
                    && IntStream.range(0, sent.size()).allMatch(i -> isCopyOf(sent.path(i), stored.path(i)));
        }
        return sent.isNull() || Json.same(sent, stored);
    }

    private static boolean shiftsItems(JsonNode operation) {
        String pointer = Json.text(operation, "path");
        String last = pointer.substring(pointer.lastIndexOf('/') + 1);
        return switch (Json.text(operation, "op")) {
            case "test", "replace" -> false;
            case "add", "remove" -> last.equals("-") || last.chars().allMatch(Character::isDigit);
            default -> true;
        };
    }

    private static boolean isDryRun(String path) {
        return path.contains("?dryRun=All") || path.contains("&dryRun=All");
    }
}
