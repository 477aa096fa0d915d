package dev.roundtrip.git.net;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** A response whose body has not been read yet. Closing it frees the connection for the next request. */
public final class WebResponse implements Closeable {
    /** GitHub's rate limits reset every hour. */
    private static final long MAX_RETRY_SECONDS = 3600;

    private final HttpURLConnection connection;
    private final int status;
    private final InputStream body;

    /** Sends the request, unless that has happened, and waits for the response's headers. */
    public WebResponse(HttpURLConnection connection) throws IOException {
        this.connection = connection;
        this.status = connection.getResponseCode();
        this.body = status < 400
                ? connection.getInputStream()
                : Objects.requireNonNullElse(connection.getErrorStream(), InputStream.nullInputStream());
    }

    public int status() {
        return status;
    }

    public Optional<String> header(String name) {
        return Optional.ofNullable(connection.getHeaderField(name));
    }

    public boolean hasType(String prefix) {
        return header("Content-Type").orElse("").startsWith(prefix);
    }

    /** The server's time, or ours if it sent none. */
    public Instant date() {
        return Instant.ofEpochMilli(connection.getHeaderFieldDate("Date", System.currentTimeMillis()));
    }

    /** The wait that Retry-After asks for, or else GitHub's headers for an exhausted rate limit. Zero for none. */
    public Duration retryAfter() {
        long now = date().getEpochSecond();
        long reset = isRateLimitExhausted() ? connection.getHeaderFieldLong("X-RateLimit-Reset", now) : now;
        String after = header("Retry-After").orElse("");
        long seconds = after.matches("\\d{1,9}")
                ? Long.parseLong(after)
                : connection.getHeaderFieldDate("Retry-After", reset * 1000) / 1000 - now;
        return Duration.ofSeconds(Math.clamp(seconds, 0, MAX_RETRY_SECONDS));
    }

    public boolean isRateLimitExhausted() {
        return header("X-RateLimit-Remaining").equals(Optional.of("0"));
    }

    /** The first {@code limit} bytes of the body. The rest is ignored. */
    public byte[] read(int limit) throws IOException {
        return body.readNBytes(limit);
    }

    /** As {@link #read}, parsed. A missing node if it is not JSON, as for a proxy's error page. */
    public JsonNode json(int limit) throws IOException {
        try {
            return JsonMapper.shared().readTree(read(limit));
        } catch (JacksonException _) {
            return MissingNode.getInstance();
        }
    }

    /** The body, decompressed if the request asked for gzip. The caller must limit how much it reads. */
    public InputStream stream() throws IOException {
        boolean gzipped = connection.getRequestProperty("Accept-Encoding") != null
                && header("Content-Encoding").orElse("").endsWith("gzip");
        return gzipped ? new GZIPInputStream(body) : body;
    }

    /** As {@link #stream}, but reading fails once {@link System#nanoTime} has passed the deadline. */
    public InputStream streamUntil(long deadline) throws IOException {
        return new TappedStream(stream(), (_, _, _) -> {
            if (System.nanoTime() - deadline > 0) {
                throw new SocketTimeoutException();
            }
        });
    }

    @Override
    public void close() throws IOException {
        body.close();
    }
}
