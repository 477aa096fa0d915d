package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.GitSyncStatus;
import dev.roundtrip.controller.api.KeptField;
import dev.roundtrip.controller.record.UnreadableRecordException;
import dev.roundtrip.controller.sync.Inspection;
import dev.roundtrip.controller.sync.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A GitSync's objects and kept fields, as far as the user may see them.
 *
 * @param missing what is left out and why, when the record cannot be read
 */
public record Contents(List<Inspection.Entry> objects, List<KeptField> fields, Optional<String> missing) {
    public static Contents of(GitSync sync, Supplier<Inspection> inspect) {
        List<KeptField> listed = sync.status().kept();
        try {
            List<Inspection.Entry> objects = requireRecord(sync, inspect.get()).entries();
            // The controller's digests match those on the state branch, so its list is preferred where it is whole.
            return new Contents(
                    objects,
                    listed.size() < GitSyncStatus.LISTED
                            ? listed
                            : objects.stream()
                                    .flatMap(object -> object.fields().stream())
                                    .toList(),
                    Optional.empty());
        } catch (Failure | Refusal | UnreadableRecordException e) {
            return new Contents(
                    List.of(),
                    listed,
                    Optional.of("the objects, and kept fields past the first " + GitSyncStatus.LISTED
                            + ", are missing: " + e.getMessage()));
        }
    }

    /** @throws Failure if the user may not read the record */
    public static Inspection requireRecord(GitSync sync, Inspection inspection) {
        if (!inspection.hasRecord()) {
            throw new Failure("you may not list Secrets in " + sync.namespace() + ", where the record is kept");
        }
        return inspection;
    }
}
