package dev.roundtrip.renderer.generated;

import dev.roundtrip.renderer.template.CallOverrides;
import java.io.IOException;
import java.util.Optional;

/** Runs Helm on one chart with one set of values. */
public interface HelmRunner<E extends Exception> {
    HelmOutput run(CallOverrides choices) throws IOException, E;

    /** Empty if the chart fails with these choices. */
    Optional<HelmOutput> attempt(CallOverrides choices) throws IOException, E;

    /** As {@link #run}, but always as an install. */
    HelmOutput install(CallOverrides choices) throws IOException, E;
}
