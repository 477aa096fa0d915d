package dev.roundtrip.controller.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.node.ObjectNode;

@Timeout(60)
class EventQueueTest {
    private final BlockingQueue<String> begun = new LinkedBlockingQueue<>();
    private final Semaphore answers = new Semaphore(0);
    private final EventQueue queue = new EventQueue(this::write, 3);

    @Test
    void aNamespaceThatHangsNeitherDelaysNorCrowdsOutAnother() throws InterruptedException {
        add("hanging", "first");
        assertThat(begun.take()).isEqualTo("first");
        List.of("second", "third", "crowded-out", "dropped").forEach(name -> add("hanging", name));

        add("well", "neighbour");
        assertThat(begun.take()).isEqualTo("neighbour");

        add("hanging", "last");
        answers.release(4);
        assertThat(List.of(begun.take(), begun.take(), begun.take())).containsExactly("second", "third", "last");
    }

    private void add(String namespace, String name) {
        ObjectNode event = Json.object();
        event.putObject("metadata").put("namespace", namespace).put("name", name);
        queue.add(event);
    }

    private void write(String namespace, ObjectNode event) {
        begun.add(Json.text(event, "metadata", "name"));
        if (namespace.equals("hanging")) {
            answers.acquireUninterruptibly();
        }
    }
}
