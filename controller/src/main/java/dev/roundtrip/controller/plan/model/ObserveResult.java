package dev.roundtrip.controller.plan.model;

import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** What a sighting of a live object means, or what more must be known to tell. */
public sealed interface ObserveResult {
    record Resolved(ObjectState state, List<AttributedChange> findings) implements ObserveResult {
        /** This, followed by the judgement of a later write. */
        public Resolved then(Resolved later) {
            return new Resolved(
                    later.state,
                    Stream.concat(findings.stream(), later.findings.stream()).toList());
        }
    }

    /** A declared field changed with no author. Applying {@code body} as a dry run shows whether admission did it. */
    record NeedsDryRun(ObjectNode body) implements ObserveResult {}

    /** The replica count changed with no author. An HPA writes its status only after it has scaled. */
    record NeedsAutoscaler(int replicas) implements ObserveResult {}
}
