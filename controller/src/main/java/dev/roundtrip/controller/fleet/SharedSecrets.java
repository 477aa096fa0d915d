package dev.roundtrip.controller.fleet;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.writeback.secret.KnownSecrets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The secret values that each GitSync knows, so that a GitSync nested in it knows them without waiting for a
 * checkpoint.
 */
public final class SharedSecrets {
    private final Map<String, KnownSecrets> byUid = new ConcurrentHashMap<>();

    public KnownSecrets of(GitSync sync) {
        return byUid.computeIfAbsent(sync.uid(), _ -> new KnownSecrets());
    }

    public void remove(GitSync sync) {
        byUid.remove(sync.uid());
    }
}
