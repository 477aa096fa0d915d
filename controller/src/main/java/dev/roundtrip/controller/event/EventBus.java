package dev.roundtrip.controller.event;

import dev.roundtrip.controller.concurrent.Mailbox;
import java.util.List;

/**
 * Delivers each event to all listeners in a fixed order, before {@link #publish} returns. An event that a listener
 * publishes is delivered in full before the next listener gets the first one. The order of the commits on the state
 * branch depends on this.
 */
public final class EventBus {
    private final Mailbox mailbox;
    private List<SyncListener> listeners = List.of();

    public EventBus(Mailbox mailbox) {
        this.mailbox = mailbox;
    }

    /** Must be called before the loop starts. */
    public void setListeners(SyncListener... inOrder) {
        listeners = List.of(inOrder);
    }

    public void publish(SyncEvent event) {
        mailbox.assertOnLoop();
        for (SyncListener listener : listeners) {
            listener.onEvent(event);
        }
    }
}
