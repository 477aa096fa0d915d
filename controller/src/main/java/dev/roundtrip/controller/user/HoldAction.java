package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.HoldRequest;
import dev.roundtrip.controller.api.MetadataKeys;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.status.HoldStatus;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.preview.Inspection;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.Manifest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sets and ends holds, and waits until the controller has taken that in. Each is written twice: on the object, so that
 * the controller hears of it before any later edit, and as a request on the GitSync, which still stands if the object
 * is deleted or loses its annotations while no controller runs.
 */
public record HoldAction(ClusterClient cluster, GitSync sync, ControllerWaiter waiting) {
    private static final int TRIES = 20;
    private static final int MOST_WAITING = 200;

    /** @param object empty for every object */
    public ActionResult hold(Optional<NamedObject> object, Duration length) throws InterruptedException {
        if (sync.spec().mode() == GitSyncSpec.Mode.OBSERVE) {
            throw new Failure("GitSync " + sync.id() + " only observes, so it undoes nothing and needs no hold");
        }
        Instant until = Instant.now().plus(length).truncatedTo(ChronoUnit.SECONDS);
        Optional<ObjectNode> live = object.flatMap(this::managed);
        live.ifPresent(found -> annotate(object.orElseThrow(), found, until));
        return waiting.awaitPause(
                "The hold on " + object.map(named -> named.key().toString()).orElse("every object") + " until " + until,
                sync,
                submit(object, Optional.of(until), live.isPresent()),
                nameOf(object) + " is held until " + until);
    }

    /** @param object empty to end every hold of the GitSync */
    public ActionResult release(Optional<NamedObject> object) throws InterruptedException {
        Optional<ObjectNode> annotated = object.flatMap(this::managed)
                .filter(live -> live.path("metadata").path("annotations").has(MetadataKeys.HOLD_UNTIL));
        // A removal has no author in managedFields. So the hold is made to run out, and the controller removes it.
        annotated.ifPresent(
                live -> annotate(object.orElseThrow(), live, Instant.now().truncatedTo(ChronoUnit.SECONDS)));
        boolean removed = false;
        try {
            waiting.effectOf("The release", sync, submit(object, Optional.empty(), annotated.isPresent()));
            removed = !sync.spec().suspend() && sync.spec().mode() == GitSyncSpec.Mode.APPLY;
        } finally {
            if (!removed) {
                annotated.ifPresent(live -> annotate(object.orElseThrow(), live, null));
            }
        }
        return ActionResult.of(nameOf(object) + " is released");
    }

    private String nameOf(Optional<NamedObject> object) {
        return object.map(named -> named.key().toString()).orElse("Every object of GitSync " + sync.id());
    }

    /** The live object, or empty if it is one of the GitSync's that has been deleted. */
    private Optional<ObjectNode> managed(NamedObject target) {
        Optional<ObjectNode> live = cluster.api().find(target.path());
        String owner = live.map(found -> Json.text(found, "metadata", "annotations", MetadataKeys.SYNC))
                .orElse("");
        // An object loses its mark to kubectl replace.
        if (owner.equals(sync.id()) || (owner.isEmpty() && isRemembered(target))) {
            return live;
        }
        throw live.isEmpty() ? target.missing() : target.notManagedBy(sync, owner);
    }

    private boolean isRemembered(NamedObject target) {
        return sync.status().holds().stream()
                        .anyMatch(hold -> hold.object().equals(target.key().toString()))
                || new Inspection(cluster.api(), sync).keys().contains(target.key());
    }

    private void annotate(NamedObject target, ObjectNode live, @Nullable Instant until) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata")
                .put("uid", Json.text(live, "metadata", "uid"))
                .putObject("annotations")
                .put(MetadataKeys.HOLD_UNTIL, until == null ? null : until.toString());
        try {
            cluster.api().mergePatch(target.path() + "?fieldManager=" + MetadataKeys.HOLD_MANAGER, patch);
        } catch (ApiException e) {
            // An admission check may quote the object.
            throw new Failure(
                    new Inspection(cluster.api(), sync).redactor().text(Failure.describe(e), Manifest.of(live)));
        }
    }

    /**
     * Gives the test for whether the controller has taken it in.
     *
     * @param annotated whether the object's annotation says the same, which is enough for a user who may not edit the GitSync */
    private Predicate<GitSync> submit(Optional<NamedObject> object, Optional<Instant> until, boolean annotated) {
        Predicate<GitSync> taken;
        try {
            long number = request(object, until);
            taken = seen -> seen.status().lastHandledHold() >= number;
        } catch (ApiException e) {
            if (!e.isForbidden() || !annotated) {
                throw e;
            }
            String shown = new Inspection(cluster.api(), sync)
                    .redactor()
                    .key(object.orElseThrow().key())
                    .toString();
            taken = seen -> until.map(end -> seen.status().holds().contains(new HoldStatus(shown, end.toString())))
                    .orElseGet(() ->
                            HoldStatus.on(seen.status(), shown, Instant.now()).isEmpty());
        }
        return taken;
    }

    /** Adds a request to those that wait on the GitSync, and returns its number. */
    private long request(Optional<NamedObject> object, Optional<Instant> until) {
        for (int attempt = 1; ; attempt++) {
            ObjectNode json = cluster.gitSyncJson(sync.name());
            GitSync current = GitSync.read(json);
            List<HoldRequest> requests = toKeep(current, object.isEmpty());
            long number = 1
                    + Math.max(
                            current.status().lastHandledHold(),
                            requests.isEmpty() ? 0 : requests.getLast().number());
            requests.add(new HoldRequest(number, object.map(NamedObject::key), until));
            ObjectNode patch = Json.object();
            patch.putObject("metadata")
                    .put("resourceVersion", Json.text(json, "metadata", "resourceVersion"))
                    .putObject("annotations")
                    .put(MetadataKeys.HOLD_REQUESTS, HoldRequest.print(current, requests));
            try {
                cluster.patch(current, patch);
                return number;
            } catch (ApiException e) {
                if (!e.isConflict() || attempt == TRIES) {
                    throw e;
                }
            }
        }
    }

    /**
     * The requests that still wait, and the hold on every object, so that it survives a restore that drops the status.
     *
     * @param replacing whether the new request is about every object
     */
    private static List<HoldRequest> toKeep(GitSync current, boolean replacing) {
        List<HoldRequest> requests;
        try {
            requests = new ArrayList<>(HoldRequest.of(current));
        } catch (IllegalArgumentException unreadable) {
            return new ArrayList<>();
        }
        Optional<HoldRequest> onAll = requests.reversed().stream()
                .filter(request -> request.object().isEmpty())
                .findFirst()
                .filter(request -> !replacing
                        && request.until().filter(Instant.now()::isBefore).isPresent());
        requests.removeIf(request ->
                request.number() <= current.status().lastHandledHold() && !onAll.equals(Optional.of(request)));
        if (requests.size() >= MOST_WAITING) {
            throw new Failure(MOST_WAITING + " requests already wait on GitSync " + current.id()
                    + ". Check that its controller is running");
        }
        return requests;
    }
}
