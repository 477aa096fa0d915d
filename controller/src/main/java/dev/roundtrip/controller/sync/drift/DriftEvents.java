package dev.roundtrip.controller.sync.drift;

import dev.roundtrip.controller.api.CommandHint;
import dev.roundtrip.controller.api.Messages;
import dev.roundtrip.controller.plan.model.KeptField;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.Safeguard;
import dev.roundtrip.controller.plan.model.WritePolicy;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.writeback.origin.GeneratedNames;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Tells whoever changed an object what became of the change, by an Event on that object. They may not know that there
 * is a GitSync. The Events name fields and managers, never values.
 */
public final class DriftEvents {
    private final App app;

    DriftEvents(App app) {
        this.app = app;
    }

    /** @param fields with who changed each; {@link FieldPath#ROOT} stands for the deleted object */
    void undone(ManagedObject object, Map<FieldPath, String> fields) {
        Function<FieldPath, String> paths = object.paths(app.redactor());
        String what = fields.containsKey(FieldPath.ROOT)
                ? "restored after it was deleted"
                : "undid "
                        + Messages.some(
                                fields.entrySet().stream()
                                        .map(field -> paths.apply(field.getKey()) + " (" + field.getValue() + ")")
                                        .toList(),
                                ", ");
        app.announce("Undone", object.key + ": " + what);
        // The advice comes first, since a long message is cut at its end.
        post(
                object,
                "Undone",
                "GitSync %s manages this object. To keep a change by hand, commit it, or first run %s. This time: %s"
                        .formatted(app.id, CommandHint.about(app.sync(), "hold", object.key, "--for", "1h"), what));
    }

    /** The fields that a safeguard keeps. */
    public static Set<FieldPath> safeguarded(@Nullable ObjectState state) {
        return state == null || state.kept().isEmpty()
                ? Set.of()
                : state.kept().stream()
                        .filter(kept -> kept.reason() == KeptField.Reason.SAFEGUARD)
                        .map(KeptField::path)
                        .collect(Collectors.toSet());
    }

    /** Warns once when a safeguard begins to keep fields of the object. */
    void warnOfKept(ManagedObject object) {
        ObjectState state = object.state;
        Set<FieldPath> warned = object.warned;
        object.warned = safeguarded(state);
        if (state == null || warned.containsAll(object.warned)) {
            return;
        }
        if (!object.standing.isInGit() || !WritePolicy.of(state).updates()) {
            // No change to such an object is undone, so there is no exception to tell of.
            return;
        }
        List<KeptField> fresh = state.kept().stream()
                .filter(kept -> kept.reason() == KeptField.Reason.SAFEGUARD && !warned.contains(kept.path()))
                .toList();
        FieldPath first = fresh.getFirst().path();
        JsonNode declared = state.declared().tree();
        JsonNode live = state.expected();
        Function<FieldPath, String> paths = object.paths(app.redactor());
        List<String> fields = fresh.stream()
                .map(kept -> paths.apply(kept.path()) + " (" + kept.manager() + ")")
                .toList();
        String reclaim = CommandHint.about(app.sync(), "reclaim", object.key, app.path(object, first));
        String message = "the change by hand to %s is kept%s. Put it in Git%s%s"
                .formatted(
                        Messages.some(fields, ", "),
                        Safeguard.of(object.key, first, declared, live)
                                .map(safeguard -> " and not undone, because " + safeguard.cause())
                                .orElse(""),
                        object.key.isSecret() ? " encrypted with SOPS" : "",
                        Safeguard.isIrreversible(object.key, first, declared, live)
                                ? ""
                                : ". It gives way to Git's next change of that field, or to " + reclaim);
        app.warn("Kept", object.key + ": " + message);
        if (!app.isObserving()) {
            post(object, "Kept", "GitSync " + app.id + " manages this object, and " + message);
        }
    }

    private void post(ManagedObject object, String reason, String message) {
        ObjectState state = object.state;
        if (state != null) {
            app.services
                    .events()
                    .warn(
                            involved(object.key),
                            state.seen().apiVersion(),
                            state.uid(),
                            reason,
                            app.redactor().text(message));
        }
    }

    /** A suffix that hashes a secret is keyed here too, since Events are often shipped elsewhere. The UID finds the Event. */
    private ObjectKey involved(ObjectKey key) {
        String name = GeneratedNames.isOne(key.name()) ? app.redactor().key(key).name() : key.name();
        return new ObjectKey(key.group(), key.kind(), key.namespace(), name);
    }
}
