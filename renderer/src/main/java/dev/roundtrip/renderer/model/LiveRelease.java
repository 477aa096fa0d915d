package dev.roundtrip.renderer.model;

import java.util.List;
import java.util.Optional;

/**
 * The running release, from which a render takes the values that the chart would otherwise generate again.
 *
 * @param generatedValues those of the last render, if they are known
 */
public record LiveRelease(Locator locator, Optional<GeneratedValues> generatedValues) {
    public static final LiveRelease NONE = new LiveRelease(_ -> LiveLookup.NOTHING, Optional.empty());

    public interface Locator {
        /** Finds these objects under the names and in the namespaces that a deploy gives them. */
        LiveLookup locate(List<RenderedObject> objects) throws RenderException;
    }
}
