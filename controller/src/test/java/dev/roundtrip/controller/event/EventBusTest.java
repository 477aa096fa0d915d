package dev.roundtrip.controller.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.concurrent.ManualScheduler;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class EventBusTest {
    @AutoClose
    private final Mailbox mailbox = new Mailbox("apps/shop", new ManualScheduler());

    private final EventBus bus = new EventBus(mailbox);
    private final List<String> heard = new ArrayList<>();

    @Test
    void anEventThatAListenerPublishesOvertakesItsCause() {
        SyncListener second = event -> {
            listener("second").onEvent(event);
            if (event instanceof SyncEvent.SourceFetched) {
                bus.publish(new SyncEvent.StatusOutdated());
            }
        };
        bus.setListeners(listener("first"), second, listener("third"));
        bus.publish(new SyncEvent.SourceFetched());

        assertThat(heard)
                .containsExactly(
                        "first SourceFetched",
                        "second SourceFetched",
                        "first StatusOutdated",
                        "second StatusOutdated",
                        "third StatusOutdated",
                        "third SourceFetched");
    }

    @Test
    void aWorkerMayNotPublish() {
        bus.setListeners(listener("first"));
        mailbox.start(_ -> {}, () -> {});

        assertThatThrownBy(() -> bus.publish(new SyncEvent.SourceFetched())).isInstanceOf(IllegalStateException.class);
        assertThat(heard).isEmpty();
    }

    private SyncListener listener(String name) {
        return event -> heard.add(name + " " + event.getClass().getSimpleName());
    }
}
