package dev.roundtrip.e2e.gitserver;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** Hands one request to {@code git http-backend} by CGI. */
final class Backend {
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Type", "CONTENT_TYPE",
            "Content-Encoding", "HTTP_CONTENT_ENCODING",
            "Git-Protocol", "GIT_PROTOCOL");
    /** Before a large push, Git tries its credentials with a request that holds only a flush packet. */
    private static final int PROBE_LENGTH = 4;

    /** Holds the headers, and the first bytes of a pack if one follows. */
    private static final int BEGINNING = 1 << 20;

    private Backend() {}

    /** {@code resource} is the part of the path below the repository. */
    static void serve(HttpExchange exchange, HostedRepository repository, String resource) throws IOException {
        byte[] body = exchange.getRequestBody().readAllBytes();
        String query = Objects.requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
        if (query.equals("service=git-upload-pack")) {
            repository.fetches.incrementAndGet();
        } else if (resource.equals("/git-receive-pack") && body.length > PROBE_LENGTH) {
            repository.pushes.incrementAndGet();
        }
        Path pushLog = repository.path().resolve("push-" + UUID.randomUUID());
        Map<String, String> environment = new HashMap<>(Map.of(
                "GIT_PROJECT_ROOT",
                repository.path().toString(),
                "GIT_HTTP_EXPORT_ALL",
                "1",
                "PATH_INFO",
                resource,
                "QUERY_STRING",
                query,
                "REQUEST_METHOD",
                exchange.getRequestMethod(),
                "CONTENT_LENGTH",
                String.valueOf(body.length),
                "REMOTE_USER",
                "git"));
        environment.put(HostedRepository.PUSH_LOG, pushLog.toString());
        HEADERS.forEach((header, variable) -> {
            String value = exchange.getRequestHeaders().getFirst(header);
            if (value != null) {
                environment.put(variable, value);
            }
        });
        if (repository.usesOldProtocol()) {
            environment.remove("GIT_PROTOCOL");
        }
        Path output = repository.path().resolveSibling("answer-" + UUID.randomUUID());
        List<String> moved;
        try {
            Programs.pipe(repository.path(), List.of("git", "http-backend"), environment, body, output);
            moved = Files.exists(pushLog) ? Files.readAllLines(pushLog) : List.of();
            Files.deleteIfExists(pushLog);
            respond(exchange, repository, output);
        } finally {
            Files.deleteIfExists(output);
        }
        for (String line : moved) {
            String[] fields = line.split(" ", 3);
            repository.announce(new PushedRef(fields[2], fields[0], fields[1]));
        }
    }

    /** From a file, since a pack may be larger than the heap. */
    private static void respond(HttpExchange exchange, HostedRepository repository, Path output) throws IOException {
        try (InputStream in = Files.newInputStream(output)) {
            String[] parts = new String(in.readNBytes(BEGINNING), ISO_8859_1).split("\r\n\r\n", 2);
            if (parts.length < 2) {
                throw new IOException("git http-backend gave no answer");
            }
            if (parts[1].contains("\1PACK")) {
                repository.downloads.incrementAndGet();
            }
            long length = Files.size(output) - parts[0].length() - 4;
            exchange.sendResponseHeaders(copyHeaders(parts[0], exchange), length == 0 ? -1 : length);
            exchange.getResponseBody().write(parts[1].getBytes(ISO_8859_1));
            in.transferTo(exchange.getResponseBody());
            exchange.close();
        }
    }

    /** Gives the status. */
    private static int copyHeaders(String headers, HttpExchange exchange) {
        int status = 200;
        for (String line : headers.lines().toList()) {
            String[] header = line.split(": ", 2);
            if (header[0].equals("Status")) {
                status = Integer.parseInt(header[1].substring(0, 3));
            } else {
                exchange.getResponseHeaders().add(header[0], header[1]);
            }
        }
        return status;
    }

    static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }
}
