package dev.roundtrip.controller.cluster;

import java.io.ByteArrayOutputStream;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Puts a watch's messages together from their parts. It asks for the first, and a subclass for each further one. */
abstract class WatchListener implements WebSocket.Listener {
    private static final Duration TIME_TO_CLOSE = Duration.ofSeconds(5);

    private StringBuilder text = new StringBuilder();
    private ByteArrayOutputStream bytes = new ByteArrayOutputStream(0);

    abstract void onMessage(WebSocket from, String message);

    abstract void onEnd();

    /** The server's own goodbye is not waited for long, since the connection may be dead. */
    static void close(WebSocket socket) {
        var _ = socket.sendClose(WebSocket.NORMAL_CLOSURE, "");
        Alarm.after(TIME_TO_CLOSE, socket::abort);
    }

    @Override
    public final @Nullable CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
        text.append(part);
        if (last) {
            String message = text.toString();
            text = new StringBuilder();
            onMessage(from, message);
        } else {
            from.request(1);
        }
        return null;
    }

    @Override
    public final @Nullable CompletionStage<?> onBinary(WebSocket from, ByteBuffer part, boolean last) {
        byte[] copy = new byte[part.remaining()];
        part.get(copy);
        bytes.writeBytes(copy);
        if (last) {
            String message = bytes.toString(StandardCharsets.UTF_8);
            bytes = new ByteArrayOutputStream(0);
            onMessage(from, message);
        } else {
            from.request(1);
        }
        return null;
    }

    @Override
    public final @Nullable CompletionStage<?> onClose(WebSocket from, int code, String reason) {
        onEnd();
        return null;
    }

    @Override
    public final void onError(WebSocket from, Throwable error) {
        onEnd();
    }
}
