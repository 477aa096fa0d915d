package dev.roundtrip.controller.sync.journal;

import dev.roundtrip.controller.plan.diff.JsonChange;
import dev.roundtrip.controller.plan.model.AttributedChange;
import dev.roundtrip.controller.plan.model.FieldManagers;
import dev.roundtrip.writeback.model.Cause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Whom a state commit names as its author, and with what cause. */
record CommitAttribution(Cause cause, String author) {
    static final CommitAttribution SELF = new CommitAttribution(Cause.REVERT, FieldManagers.SELF);
    static final CommitAttribution RESYNC = new CommitAttribution(Cause.RESYNC, FieldManagers.SELF);
    static final CommitAttribution NOBODY = new CommitAttribution(Cause.MANUAL, FieldManagers.UNKNOWN);
    static final CommitAttribution SOME_OPERATOR = new CommitAttribution(Cause.OPERATOR, FieldManagers.UNKNOWN);

    static CommitAttribution of(AttributedChange finding) {
        return switch (finding.source()) {
            case SELF -> SELF;
            case MANUAL -> new CommitAttribution(Cause.MANUAL, finding.author());
            case OPERATOR, SERVER -> new CommitAttribution(Cause.OPERATOR, finding.author());
            case DEPLOYER -> new CommitAttribution(Cause.DEPLOY, finding.author());
        };
    }

    /** The changes of each author, in the order of their commits. */
    static Map<CommitAttribution, List<JsonChange>> group(List<AttributedChange> findings, boolean deploying) {
        Map<CommitAttribution, List<JsonChange>> groups = new LinkedHashMap<>();
        // Others wrote first, where a write of Roundtrip's own holds their changes too.
        Comparator<AttributedChange> order = Comparator.comparing(
                        (AttributedChange finding) -> finding.source() == AttributedChange.Source.SERVER)
                .thenComparing(finding -> finding.source() == AttributedChange.Source.SELF)
                .thenComparing(finding -> finding.author().equals(FieldManagers.UNKNOWN));
        for (AttributedChange finding : findings.stream().sorted(order).toList()) {
            CommitAttribution credit = finding.source() == AttributedChange.Source.SERVER && !groups.isEmpty()
                    ? groups.keySet().iterator().next()
                    : of(finding);
            groups.computeIfAbsent(credit, _ -> new ArrayList<>()).add(finding.change());
        }
        if (deploying && !groups.isEmpty()) {
            groups.putIfAbsent(SELF, List.of());
        }
        return groups;
    }
}
