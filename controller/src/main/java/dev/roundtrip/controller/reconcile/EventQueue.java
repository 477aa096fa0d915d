package dev.roundtrip.controller.reconcile;

import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.concurrent.InternalErrors;
import dev.roundtrip.renderer.manifest.Json;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes Events in the background, in order within each namespace. Namespaces do not wait for each other, because an
 * admission webhook may hang in one of them.
 */
final class EventQueue {
    private static final Logger LOG = LoggerFactory.getLogger(EventQueue.class);

    private final BiConsumer<String, ObjectNode> writer;
    private final int capacity;

    /** Has an entry for each namespace whose Events a thread is writing. */
    private final Map<String, Deque<ObjectNode>> waiting = new HashMap<>();

    private int size;

    /** @param writer is given the namespace and the Event, and may block */
    EventQueue(BiConsumer<String, ObjectNode> writer, int capacity) {
        this.writer = writer;
        this.capacity = capacity;
    }

    /** If the queue is full, the newest Event of the namespace with the longest backlog is dropped. */
    synchronized void add(ObjectNode event) {
        String namespace = Json.text(event, "metadata", "namespace");
        if (!waiting.containsKey(namespace)) {
            Thread.ofVirtual().name("events").start(() -> drain(namespace));
        }
        waiting.computeIfAbsent(namespace, _ -> new ArrayDeque<>()).add(event);
        if (size < capacity) {
            size++;
        } else {
            Collections.max(waiting.values(), Comparator.comparingInt(Deque::size))
                    .removeLast();
            LOG.debug("An Event was dropped: too many are waiting");
        }
    }

    private void drain(String namespace) {
        for (ObjectNode event = next(namespace); event != null; event = next(namespace)) {
            try {
                writer.accept(namespace, event);
            } catch (ApiException e) {
                LOG.debug("An Event was dropped: {}", e.text());
            } catch (CancellationException _) {
                // The process has lost its Lease, and is ending.
                return;
            } catch (RuntimeException | Error e) {
                LOG.error("An Event was dropped. {}", InternalErrors.describe(e));
            }
        }
    }

    private synchronized @Nullable ObjectNode next(String namespace) {
        ObjectNode event = Objects.requireNonNull(waiting.get(namespace)).poll();
        if (event == null) {
            waiting.remove(namespace);
        } else {
            size--;
        }
        return event;
    }
}
