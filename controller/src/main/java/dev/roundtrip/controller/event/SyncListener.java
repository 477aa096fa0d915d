package dev.roundtrip.controller.event;

/** Receives every event of one GitSync, on its loop. */
public interface SyncListener {
    void onEvent(SyncEvent event);
}
