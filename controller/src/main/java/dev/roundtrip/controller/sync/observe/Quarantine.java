package dev.roundtrip.controller.sync.observe;

import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.api.status.Reason;
import dev.roundtrip.controller.concurrent.InternalErrors;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.sync.state.Inventory;
import dev.roundtrip.controller.sync.state.ManagedObject;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;

/**
 * Sets an object aside when a bug in Roundtrip keeps its change from being processed, so that the GitSync's other
 * objects go on. The object then counts as not read, like any object after a restart, and is not reverted, written or
 * pruned. It is read again with a back-off, and on its next change.
 */
public final class Quarantine {
    private final Inventory inventory;
    private final Map<ManagedObject, String> errors = new HashMap<>();

    public Quarantine(Inventory inventory) {
        this.inventory = inventory;
    }

    /** @throws InternalErrors.Handled after any error in {@code processing}. The object then has its earlier state */
    void guard(ManagedObject object, Runnable processing) {
        ObjectState before = object.state();
        try {
            processing.run();
        } catch (InternalErrors.Handled | CancellationException e) {
            throw e;
        } catch (RuntimeException | Error error) {
            errors.put(object, object.key() + " is neither reverted nor recorded. " + InternalErrors.describe(error));
            object.quarantine(before);
            throw new InternalErrors.Handled(error);
        }
    }

    /** Like {@link #guard}, for when no worker is waiting for the result. */
    void contain(ManagedObject object, Runnable processing) {
        try {
            guard(object, processing);
        } catch (InternalErrors.Handled _) {
            // The status reports it.
        }
    }

    Set<ManagedObject> objects() {
        errors.keySet().removeIf(object -> object.watch().isLoaded() || !inventory.contains(object));
        return errors.keySet();
    }

    public Optional<Outcome> failure() {
        return objects().isEmpty()
                ? Optional.empty()
                : Optional.of(Outcome.failed(Reason.INTERNAL_ERROR, Messages.some(errors.values(), "; ")));
    }
}
