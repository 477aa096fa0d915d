package dev.roundtrip.controller.sync.write;

import dev.roundtrip.controller.apply.ApplyFailureAnalysis;
import dev.roundtrip.controller.apply.ObjectWriter;
import dev.roundtrip.controller.apply.ReplacementGuard;
import dev.roundtrip.controller.apply.RetiredVersions;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.GuardedPatch;
import dev.roundtrip.controller.cluster.Refusal;
import dev.roundtrip.controller.plan.model.ObjectState;
import dev.roundtrip.controller.plan.model.PlanContext;
import dev.roundtrip.controller.plan.ownership.ObjectPlanner;
import dev.roundtrip.controller.plan.restore.ObjectRestore;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.git.Revision;
import dev.roundtrip.renderer.manifest.Manifest;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies one manifest, from a worker, without ever writing over a change that has not been judged. */
public final class Applier {
    /** Each try loses only to a write in the few milliseconds between its plan and its request. */
    private static final int TRIES = 20;

    /** Saving the record widens that gap, so the later tries do without. */
    private static final int SAVING_TRIES = 5;

    private static final int HAND_BACK_TRIES = 10;
    public static final int LOST_ANSWERS = 3;

    private final App app;
    private final ObjectWriteSession turn;
    private final Manifest target;
    private final @Nullable Revision deploy;

    /** What another cluster recorded of the object. Unlike a predecessor on this one, it is never given up. */
    private @Nullable ObjectState restored;

    /** Whether a patch has written the manifest. What is left to do is to own its fields. */
    private boolean patched;

    private boolean force;
    private boolean outrun;
    private boolean withKept = true;
    private boolean remedied;
    private int saves;
    private int lostAnswers;

    private Applier(App app, ObjectWriteSession turn, Manifest target, @Nullable Revision deploy) {
        this.app = app;
        this.turn = turn;
        this.target = target;
        this.deploy = deploy;
    }

    /**
     * @param deploy what the write is credited to, or null if it undoes something
     * @throws Refusal or {@link ApiException}
     */
    public static void apply(App app, ObjectWriteSession turn, Manifest target, @Nullable Revision deploy) {
        new Applier(app, turn, target, deploy).run();
    }

    /** Like {@link #apply}, but a missing object is created with the kept fields of {@code recorded}. */
    public static void restore(App app, ObjectWriteSession turn, ObjectState recorded, Revision deploy) {
        Applier applier = new Applier(app, turn, recorded.declared(), deploy);
        applier.restored = recorded;
        applier.run();
        rewriteOwners(turn, ObjectRestore::managedFieldsPatch);
    }

    private void run() {
        for (int i = 0; i < TRIES; i++) {
            if (attempt(turn.view())) {
                return;
            }
        }
        if (!patched) {
            throw new Refusal("it changed " + TRIES + " times while being written; this is tried again");
        }
    }

    /** Gives restored fields back to their owners. If that keeps failing, the next apply does it. */
    public static void handBack(ObjectWriteSession turn) {
        rewriteOwners(turn, ObjectPlanner::managedFieldsPatch);
    }

    private interface OwnersPatch {
        Optional<ArrayNode> of(ObjectState state, ObjectNode live, PlanContext context);
    }

    private static void rewriteOwners(ObjectWriteSession turn, OwnersPatch owners) {
        for (int i = 0; i < HAND_BACK_TRIES; i++) {
            ObjectWriteSession.View view = turn.view();
            ObjectState state = view.state();
            if (state == null || view.live() == null) {
                return;
            }
            Optional<ArrayNode> patch = owners.of(state, view.live(), view.context());
            try {
                patch.ifPresent(operations -> turn.patched(send(turn, view, operations), state));
                return;
            } catch (ApiException e) {
                turn.refresh(view);
            }
        }
    }

    private boolean attempt(ObjectWriteSession.View view) {
        ObjectNode live = view.live();
        try {
            return live == null ? create(view) : update(view, live);
        } catch (ApiException e) {
            // After a lost answer the object may have changed too, by this very write.
            if (isStale(e, view) || (e.isInDoubt() && lostAnswers++ < LOST_ANSWERS)) {
                outrun = force;
                // What still conflicts once every change has been judged is Git's to take.
                force |= e.causes().stream().anyMatch(cause -> cause.type().equals("FieldManagerConflict"));
                turn.refresh(view);
            } else if (patched && live != null) {
                // The manifest is written, so the deploy has not failed. The next apply takes the fields.
                app.log(target.key() + " is written, but its managedFields could not be brought up to date");
                return true;
            } else if (live == null
                    && e.isInvalid()
                    && withKept
                    && view.state() != null
                    && !view.state().kept().isEmpty()) {
                withKept = false;
            } else if (live == null || remedied || deploy == null) {
                throw e;
            } else {
                remedied = true;
                remedy(new ApplyFailureAnalysis(app.api, view, target, app.id).of(e), view, deploy);
            }
            return false;
        }
    }

    private boolean create(ObjectWriteSession.View view) {
        UnaryOperator<@Nullable ObjectState> predecessor =
                state -> restored != null ? restored : withKept ? state : null;
        ObjectNode body = ObjectPlanner.createBody(predecessor.apply(view.state()), target, view.context());
        turn.saveKept();
        ObjectNode answer = ObjectWriter.create(turn.api, view.path(), app.marked(body), false, false);
        turn.created(answer, target, predecessor, deploy);
        if (view.state() != null) {
            handBack(turn);
        }
        return true;
    }

    private boolean update(ObjectWriteSession.View view, ObjectNode live) {
        ObjectState state = ApplyFailureAnalysis.stateFor(view, target);
        if (state.otherDeployer().isPresent()) {
            throw new Refusal(state.otherDeployer().get() + " has just written to it");
        }
        if (!state.equals(view.state())) {

            app.mailbox.call(() -> {
                turn.object.state = state;
                app.inventory.changed(turn.object);
            });
        }
        Optional<ArrayNode> handover = ObjectPlanner.managedFieldsPatch(state, live, view.context());
        if (handover.isPresent()) {
            try {
                turn.patched(send(turn, view, handover.get()), state);
            } catch (ApiException e) {
                if (!e.isInvalid()) {
                    throw e;
                }
                turn.refresh(view);
            }
            return false;
        }
        ObjectWriter writer = new ObjectWriter(turn.api, view, target, app.id);
        if (patched) {
            writer.takeOwnership(state, force).ifPresent(answer -> turn.applied(answer, target, state, deploy));
            return true;
        }
        if (outrun && patch(view, state, live)) {
            return true;
        }
        ObjectWriter.Written written = writer.write(state, force, this::saveKept);
        turn.applied(written.answer(), target, state, deploy);
        patched = written.patched();
        return !patched;
    }

    private void saveKept() {
        if (saves++ < SAVING_TRIES) {
            turn.saveKept();
        }
    }

    /** For an object that is written too often for a forced apply. If the patch is refused, the apply says why. */
    private boolean patch(ObjectWriteSession.View view, ObjectState state, ObjectNode live) {
        Optional<ArrayNode> patch = ObjectPlanner.applyByPatch(state, target, live, view.context());
        try {
            patch.ifPresent(each -> turn.applied(send(turn, view, each), target, state, deploy));
            return patch.isPresent();
        } catch (ApiException e) {
            if (!e.isRefusal()) {
                throw e;
            }
            return false;
        }
    }

    private void remedy(ApplyFailureAnalysis.Remedy remedy, ObjectWriteSession.View view, Revision credited) {
        switch (remedy) {
            case ApplyFailureAnalysis.Replace _ -> {
                new ReplacementGuard(app.services.readerFor(app.api), app.mailbox.ask(app.recorder::head))
                        .check(
                                Manifest.of(Objects.requireNonNull(view.live())),
                                ApplyFailureAnalysis.stateFor(view, target).declared(),
                                target);
                if (!turn.deleteForReplacement(view, credited)) {
                    throw new Refusal(
                            "it is being replaced, and the old object has not gone yet: check its finalizers");
                }
            }
            case ApplyFailureAnalysis.HoldBack(ObjectState state) -> app.mailbox.call(() -> turn.object.state = state);
        }
    }

    private static ObjectNode send(ObjectWriteSession turn, ObjectWriteSession.View view, ArrayNode patch) {
        return GuardedPatch.send(turn.api, view.path(), RetiredVersions.relabel(turn.api, view, patch), view.version());
    }

    private static boolean isStale(ApiException e, ObjectWriteSession.View view) {
        return e.isConflict()
                || (view.live() != null
                        && e.causes().stream().anyMatch(cause -> cause.field().equals("metadata.uid")));
    }
}
