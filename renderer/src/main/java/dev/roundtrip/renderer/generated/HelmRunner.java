package dev.roundtrip.renderer.generated;

import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.template.CallOverrides;
import java.io.IOException;
import java.util.Optional;

/** Runs Helm on one chart with one set of values. */
public interface HelmRunner {
    HelmOutput run(CallOverrides overrides) throws IOException, RenderException;

    /** Returns empty if the chart fails with these overrides. */
    Optional<HelmOutput> attempt(CallOverrides overrides) throws IOException, RenderException;

    /** As {@link #run}, but always as an install. */
    HelmOutput install(CallOverrides overrides) throws IOException, RenderException;
}
