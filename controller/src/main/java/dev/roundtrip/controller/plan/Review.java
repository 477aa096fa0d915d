package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import dev.roundtrip.renderer.manifest.PathList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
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
        ObjectState guarded = safeguarding(state, context);
        return guarded.kept().isEmpty() ? guarded : new Review(guarded, context).run();
    }

    /** Every change passes here before it can be undone, however it came to be drift. */
    private static ObjectState safeguarding(ObjectState state, Context context) {
        ObjectKey key = state.key();
        List<Drift> candidates = state.drift().stream()
                .filter(drift -> Safeguard.at(key, drift.path()).isPresent())
                .toList();
        if (candidates.isEmpty()) {
            return state;
        }
        JsonNode declared = state.declared().tree();
        JsonNode seen = state.seen().tree();
        Ledger ledger = new Ledger(state, declared, seen);
        PathList<Kept> keptBefore = PathList.of(state.kept(), Kept::path);
        for (Drift drift : candidates) {
            FieldPath path = drift.path();
            JsonNode git = path.get(declared);
            if (context.policy(key, path, drift.manager(), seen, declared) == Rule.Policy.REVERT
                    || (drift.givenBack() && !Safeguard.isIrreversible(key, path, declared, seen))) {
                continue;
            }
            if (Safeguard.of(key, path, declared, seen).isPresent()) {
                ledger.drift.remove(drift);
                ledger.keep(new Kept(path, drift.manager(), Kept.Reason.SAFEGUARD, git));
            } else if (takesBack(key, keptBefore, drift)) {
                ledger.drift.remove(drift);
                ledger.forget(path);
                if (!git.isMissingNode() && !Values.satisfies(path, git, path.get(seen))) {
                    ledger.giveBack(path, drift.manager());
                }
            }
        }
        return state.with(ledger.kept, ledger.drift);
    }

    /**
     * Whether somebody has taken back a change that was kept, as by resuming a CronJob that they had suspended. A
     * Secret's value is not among these: if it is removed, the kept one returns.
     */
    private static boolean takesBack(ObjectKey key, PathList<Kept> keptBefore, Drift drift) {
        boolean wasOn = drift.expected().isBoolean() && drift.expected().booleanValue();
        return !key.isSecret()
                && keptBefore.covering(drift.path()).stream()
                        .filter(kept -> kept.path().equals(drift.path()))
                        .anyMatch(kept -> kept.reason() == Kept.Reason.SAFEGUARD
                                || (kept.reason() == Kept.Reason.FOUND && wasOn));
    }

    /** Keeps the drift that a Keep rule has come to cover. Nothing else ends a contest over what cannot be undone. */
    static ObjectState sparing(ObjectState state, Context context) {
        if (state.drift().isEmpty() || context.rules().isEmpty()) {
            return state;
        }
        JsonNode declared = state.declared().tree();
        JsonNode seen = state.seen().tree();
        Ledger ledger = new Ledger(state, declared, seen);
        for (Drift drift : state.drift()) {
            FieldPath path = drift.path();
            if (!path.equals(Hold.PATH)
                    && context.policy(state.key(), path, drift.manager(), seen, declared) == Rule.Policy.KEEP) {
                ledger.drift.remove(drift);
                ledger.keep(new Kept(path, drift.manager(), Kept.Reason.RULE, path.get(declared)));
            }
        }
        return state.with(ledger.kept, ledger.drift);
    }

    private ObjectState run() {
        List.copyOf(ledger.kept).forEach(this::reviewKept);
        List<Kept> refused = ledger.kept.stream()
                .filter(kept -> kept.reason() == Kept.Reason.REFUSED)
                .toList();
        if (!refused.isEmpty()) {
            withoutCause(refused).forEach(this::giveBack);
        }
        return state.with(ledger.kept, ledger.drift);
    }

    /** A held-back field bears the name of its cause's manager. A neighbour counts too, as the cause may change hands. */
    private List<Kept> withoutCause(List<Kept> refused) {
        PathList<Kept> causes = PathList.of(
                ledger.kept.stream().filter(Review::canBeRefusedBeside).toList(), Kept::path);
        Set<String> managers = causes.stream().map(Kept::manager).collect(Collectors.toSet());
        Map<FieldPath, Boolean> alone = new HashMap<>();
        return refused.stream()
                .filter(kept -> !managers.contains(kept.manager()))
                .filter(kept -> alone.computeIfAbsent(
                        kept.path().parent(),
                        parent -> causes.within(parent, seen).isEmpty()))
                .toList();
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
            if (path.equals(Hold.PATH)
                    && Hold.until(state)
                            .filter(until -> !context.now().isBefore(until))
                            .isPresent()) {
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
        } else if (kept.reason() == Kept.Reason.RULE && !isKeptByRule(path, kept.manager())) {
            Safeguard.of(state.key(), path, declared, expected)
                    .ifPresentOrElse(
                            _ -> replace(kept, kept.as(Kept.Reason.SAFEGUARD, kept.manager())), () -> giveBack(kept));
        } else if (kept.reason() == Kept.Reason.AUTOSCALER || isOvertaken(kept, git)) {
            giveBack(kept);
        }
    }

    /** Whether Git changed a safeguarded field during a hold that has now ended. */
    private boolean isOvertaken(Kept kept, JsonNode git) {
        return kept.reason() == Kept.Reason.SAFEGUARD
                && !Values.isBlank(git)
                && !Json.same(git, kept.gitValue())
                && !state.isHeld(context);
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
        ledger.kept.replace(kept, with);
    }
}
