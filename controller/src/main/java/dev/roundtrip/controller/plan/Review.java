package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Ends or changes keeping where its cause has ended or changed. Reviewing twice changes nothing more. */
final class Review {
    private final ObjectState state;
    private final Context context;
    private final ObjectNode declared;
    private final ObjectNode seen;
    private final ObjectNode expected;
    private final Ledger ledger;

    private Review(ObjectState state, Context context) {
        this.state = state;
        this.context = context;
        this.declared = state.declared().tree();
        this.seen = state.seen().tree();
        this.expected = state.expected();
        this.ledger = new Ledger(state, declared, seen, expected);
    }

    static ObjectState of(ObjectState state, Context context) {
        return state.kept().isEmpty() ? state : new Review(state, context).run();
    }

    private ObjectState run() {
        List.copyOf(ledger.kept).forEach(this::reviewKept);
        if (ledger.kept.stream().noneMatch(Review::canBeRefusedBeside)) {
            List.copyOf(ledger.kept).stream()
                    .filter(kept -> kept.reason() == Kept.Reason.REFUSED)
                    .forEach(this::giveBack);
        }
        return state.with(ledger.kept, ledger.drift);
    }

    static boolean canBeRefusedBeside(Kept kept) {
        return kept.reason() != Kept.Reason.REFUSED && kept.reason() != Kept.Reason.EXEMPT;
    }

    private void reviewKept(Kept kept) {
        FieldPath path = kept.path();
        JsonNode git = path.get(declared);
        Rule.Policy policy = context.policy(state.key(), path, kept.manager(), seen, expected);
        Autoscaler autoscaler = context.autoscalerOf(path);
        if (agreesWithGit(kept, git, path.get(expected))) {
            ledger.kept.remove(kept);
        } else if (Fields.isExempt(state.key(), path) && !kept.conflict()) {
            if (path.equals(Hold.PATH) && Hold.until(seen).isPresent() && !Hold.isActive(seen, context.now())) {
                giveBack(kept);
            }
        } else if (policy == Rule.Policy.REVERT || (policy == Rule.Policy.LATEST && isWinnable(kept))) {
            giveBack(kept);
        } else if (autoscaler != null) {
            String by = kept.manager().equals(Autoscaler.MANAGER) ? autoscaler.name() : kept.manager();
            replace(kept, kept.agreeing(git).as(Kept.Reason.AUTOSCALER, by));
        } else if (policy == Rule.Policy.KEEP) {
            replace(kept, kept.agreeing(git));
        } else if (kept.reason() == Kept.Reason.AUTOSCALER && git.isMissingNode()) {
            replace(kept, kept.as(Kept.Reason.FOUND, kept.manager()));
        } else if (kept.reason() == Kept.Reason.AUTOSCALER
                || (kept.reason() == Kept.Reason.RULE && !isKeptByRule(path, kept.manager()))) {
            giveBack(kept);
        }
    }

    private static boolean isWinnable(Kept kept) {
        return kept.conflict() && kept.reason() != Kept.Reason.REFUSED;
    }

    private static boolean agreesWithGit(Kept kept, JsonNode git, JsonNode value) {
        if (value.isMissingNode()) {
            return Values.isBlank(git);
        }
        boolean switchedOff = kept.reason() == Kept.Reason.EXEMPT && git.isMissingNode() && Values.isZero(value);
        return switchedOff || Values.equivalent(kept.path(), git, value);
    }

    private boolean isKeptByRule(FieldPath path, String manager) {
        return context.rule(state.key(), path, manager, seen, expected)
                .filter(Rule::keepsManualEdits)
                .isPresent();
    }

    private void giveBack(Kept kept) {
        ledger.giveBack(kept.path(), kept.manager());
    }

    private void replace(Kept kept, Kept with) {
        ledger.kept.set(ledger.kept.indexOf(kept), with);
    }
}
