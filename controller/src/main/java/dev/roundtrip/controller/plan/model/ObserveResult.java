package dev.roundtrip.controller.plan.model;

import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The result of observing a live object, or what else is needed to get one. */
public sealed interface ObserveResult {
    record Resolved(ObjectState state, List<AttributedChange> findings) implements ObserveResult {
        /** Combines this with the result of a later write. */
        public Resolved then(Resolved later) {
            return new Resolved(
                    later.state,
                    Stream.concat(findings.stream(), later.findings.stream()).toList());
        }
    }

    /** A declared field changed with no author. A dry run of {@code body} shows whether admission changed it. */
    record NeedsDryRun(ObjectNode body) implements ObserveResult {}

    /** The replica count changed with no author. It may be the HPA, which writes its status only after scaling. */
    record NeedsAutoscaler(int replicas) implements ObserveResult {}
}
