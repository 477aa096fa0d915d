package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.concurrent.Backoff;
import dev.roundtrip.controller.concurrent.InternalErrors;
import dev.roundtrip.controller.concurrent.Mailbox;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.sync.state.Inventory;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/**
 * Sets aside an object whose change cannot be judged or recorded because of a fault in Roundtrip, so that the GitSync's
 * other objects go on. It then counts as not yet read, like any object after a restart, and so is neither undone nor
 * written nor pruned. Its next change is judged afresh, and it is read again with a back-off.
 */
public final class Quarantine {

    private final Mailbox mailbox;
    private final Inventory inventory;
    private final ObjectWatcher lookout;
    private final Mailbox.Timer retry;
    private final Backoff backoff = new Backoff();
    private final Map<ManagedObject, String> faults = new HashMap<>();

    public Quarantine(Mailbox mailbox, Inventory inventory, ObjectWatcher lookout) {
        this.mailbox = mailbox;
        this.inventory = inventory;
        this.lookout = lookout;
        this.retry = mailbox.timer(this::readAgain);
    }

    /** @throws InternalErrors.Handled after any fault in {@code judging}, with the object's state as it was before */
    void guard(ManagedObject object, Runnable judging) {
        ObjectState before = object.state;
        try {
            judging.run();
        } catch (InternalErrors.Handled | CancellationException e) {
            throw e;
        } catch (RuntimeException | Error fault) {
            object.state = before;
            object.loaded = false;
            object.inbox.clear();
            faults.put(object, object.key + " is neither guarded nor recorded. " + InternalErrors.describe(fault));
            inventory.changed(object);
            retry.setIfIdle(backoff.next());
            throw new InternalErrors.Handled(fault);
        }
    }

    /** Like {@link #guard}, where no worker waits for the result. */
    void contain(ManagedObject object, Runnable judging) {
        try {
            guard(object, judging);
        } catch (InternalErrors.Handled _) {
            // The status reports it.
        }
    }

    public Optional<Outcome> trouble() {
        prune();
        return faults.isEmpty()
                ? Optional.empty()
                : Optional.of(Outcome.failed(Reason.INTERNAL_ERROR, Messages.some(faults.values(), "; ")));
    }

    private void prune() {
        faults.keySet().removeIf(object -> object.loaded || !inventory.holds(object));
    }

    private void readAgain() {
        prune();
        if (faults.isEmpty()) {
            backoff.reset();
            return;
        }
        Map<ObjectKey, ApiResource> wanted = new HashMap<>();
        for (ManagedObject object : faults.keySet()) {
            if (object.resource != null) {
                wanted.put(object.key, object.resource);
            }
        }
        retry.set(backoff.next());
        mailbox.spawn(() -> lookout.watch(wanted));
    }
}
