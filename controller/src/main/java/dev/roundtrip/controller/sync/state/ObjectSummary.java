package dev.roundtrip.controller.sync.state;

import dev.roundtrip.controller.api.status.KeptFieldStatus;
import dev.roundtrip.controller.api.status.Outcome;
import dev.roundtrip.controller.health.Health;
import java.util.List;
import java.util.Optional;

/**
 * What the status says about a GitSync's objects. Field values are redacted already.
 *
 * @param listed the first few kept fields
 * @param problem what keeps the Applied condition from being True after a successful deploy, if anything
 * @param unhealthy which objects have the worst health, and why
 */
public record ObjectSummary(
        int objects,
        int keptFields,
        List<KeptFieldStatus> listed,
        int conflicts,
        int drifted,
        int held,
        Optional<Outcome> internalError,
        Optional<Outcome> problem,
        Health.State health,
        String unhealthy,
        List<String> notices) {}
