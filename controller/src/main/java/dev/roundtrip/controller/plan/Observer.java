package dev.roundtrip.controller.plan;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.manifest.PathList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Brings what is remembered of an object up to one sighting of it. */
final class Observer {
    private record Judged(Change change, Judge.Verdict verdict) {}

    private final ObjectState state;
    private final ObjectNode declared;
    private final ObjectNode before;
    private final ObjectNode after;
    private final List<Change> changes;
    private final Judge judge;
    private final ObjectNode live;
    private final Context context;

    Observer(ObjectState state, ObjectNode live, Context context, boolean ownWrite) {
        this.state = state;
        this.live = live;
        this.context = context;
        this.declared = state.declared().tree();
        this.before = state.seen().tree();
        this.after = Content.of(live);
        this.changes = Differ.diff(before, after, declared);
        this.judge = new Judge(state, context, declared, before, live, ownWrite);
    }

    boolean needsDryRun() {
        return changes.stream().anyMatch(judge::isDoubtful);
    }

    boolean needsAutoscaler() {
        return changes.stream().anyMatch(judge::awaitsAutoscaler);
    }

    Observed.Settled settle(JsonNode dryRun) {
        PathList<Judged> all = PathList.of(
                changes.stream()
                        .map(change -> new Judged(change, verdictOn(change, dryRun)))
                        .toList(),
                judged -> judged.change().path());
        Ledger ledger = new Ledger(state, declared, before, after);
        Map<FieldPath, Optional<Judge.Verdict>> blocks = new HashMap<>();
        List<Finding> findings = new ArrayList<>();
        for (Judged judged : all) {
            Judge.Verdict verdict = addedBlock(judged)
                    .flatMap(block -> blocks.computeIfAbsent(block, _ -> undoOfAll(all.within(block))))
                    .orElse(judged.verdict());
            findings.add(enter(ledger, judged.change(), verdict));
        }
        ledger.drift.removeIf(drift -> drift.isOver(after) && !isBuried(drift, ledger));
        return new Observed.Settled(
                new ObjectState(
                        state.uid(), state.declared(), Manifest.of(after), ledger.kept, ledger.drift, state.applied()),
                findings);
    }

    /** Whether a later change hides this drift, which undoing that change would bring back. */
    private boolean isBuried(Drift drift, Ledger ledger) {
        return ledger.drift.covering(drift.path(), before, after).stream()
                .anyMatch(other ->
                        !other.reorder() && other.path().length() < drift.path().length());
    }

    /** For a default that the server filled in, the largest new block that it lies in. */
    private Optional<FieldPath> addedBlock(Judged judged) {
        if (!(judged.verdict() instanceof Judge.Accept accept && accept.source() == Finding.Source.SERVER)) {
            return Optional.empty();
        }
        FieldPath top = judged.change().path();
        while (top.parent().get(before).isMissingNode()) {
            top = top.parent();
        }
        return Optional.of(top);
    }

    /** The defaults of a block that somebody added by hand go with that block, which is invalid with them alone. */
    private static Optional<Judge.Verdict> undoOfAll(List<Judged> block) {
        List<Judge.Verdict> beside = block.stream()
                .map(Judged::verdict)
                .filter(verdict -> !(verdict instanceof Judge.Accept))
                .toList();
        return beside.stream().allMatch(Judge.Undo.class::isInstance)
                ? beside.stream().findFirst()
                : Optional.empty();
    }

    private Finding enter(Ledger ledger, Change change, Judge.Verdict verdict) {
        FieldPath path = change.path();
        return switch (verdict) {
            case Judge.Accept(String author, Finding.Source source) -> {
                ledger.accept(change);
                if (source != Finding.Source.SELF && !change.reorder()) {
                    ledger.forget(path);
                }
                yield new Finding(change, author, source);
            }
            case Judge.Keep(Owner owner, Finding.Source source, Kept.Reason reason) -> {
                ledger.acceptOnly(change);
                ledger.keep(new Kept(path, owner.manager(), reason, path.get(declared), false, owner.applies()));
                yield new Finding(change, owner.manager(), source);
            }
            case Judge.Undo(String author, Finding.Source source) -> {
                ledger.add(new Drift(path, author, change.before(), Trees.position(before, path), change.reorder()));
                yield new Finding(change, author, source);
            }
            case Judge.GiveBack _ -> {
                ledger.giveBack(path, Managers.UNKNOWN);
                yield new Finding(change, Managers.UNKNOWN, Finding.Source.OPERATOR);
            }
        };
    }

    private Judge.Verdict verdictOn(Change change, JsonNode dryRun) {
        Judge.Verdict verdict = judge.judge(change, dryRun);
        return change.path().equals(Hold.PATH)
                ? Hold.judge(verdict, state, live, changes.size() == 1, context)
                : verdict;
    }
}
