package dev.roundtrip.controller.sync;

import dev.roundtrip.controller.plan.Change;
import dev.roundtrip.controller.plan.Finding;
import dev.roundtrip.controller.plan.Managers;
import dev.roundtrip.writeback.Cause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Whom a state commit names as its author, and with what cause. */
record Credit(Cause cause, String author) {
    static final Credit SELF = new Credit(Cause.REVERT, Managers.SELF);
    static final Credit RESYNC = new Credit(Cause.RESYNC, Managers.SELF);
    static final Credit NOBODY = new Credit(Cause.MANUAL, Managers.UNKNOWN);
    static final Credit SOME_OPERATOR = new Credit(Cause.OPERATOR, Managers.UNKNOWN);

    static Credit of(Finding finding) {
        return switch (finding.source()) {
            case SELF -> SELF;
            case MANUAL -> new Credit(Cause.MANUAL, finding.author());
            case OPERATOR, SERVER -> new Credit(Cause.OPERATOR, finding.author());
            case DEPLOYER -> new Credit(Cause.DEPLOY, finding.author());
        };
    }

    /** The changes of each author, in the order of their commits. */
    static Map<Credit, List<Change>> group(List<Finding> findings, boolean deploying) {
        Map<Credit, List<Change>> groups = new LinkedHashMap<>();
        // Others wrote first, where a write of Roundtrip's own holds their changes too.
        Comparator<Finding> order = Comparator.comparing((Finding finding) -> finding.source() == Finding.Source.SERVER)
                .thenComparing(finding -> finding.source() == Finding.Source.SELF)
                .thenComparing(finding -> finding.author().equals(Managers.UNKNOWN));
        for (Finding finding : findings.stream().sorted(order).toList()) {
            Credit credit = finding.source() == Finding.Source.SERVER && !groups.isEmpty()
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
