package dev.roundtrip.renderer.files;

import dev.roundtrip.renderer.manifest.Manifest;
import dev.roundtrip.renderer.model.RenderException;
import dev.roundtrip.renderer.model.RenderResult;
import dev.roundtrip.renderer.model.RenderedObject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Merges identical copies of an object, and refuses copies that differ. A hook may share another object's name. */
public final class Duplicates {
    private Duplicates() {}

    public static RenderResult remove(RenderResult rendering) throws RenderException {
        Map<Object, RenderedObject> firsts =
                LinkedHashMap.newLinkedHashMap(rendering.objects().size());
        for (RenderedObject object : rendering.objects()) {
            RenderedObject first = firsts.putIfAbsent(identity(object.manifest()), object);
            if (first != null && !first.manifest().equals(object.manifest())) {
                throw new RenderException("%s is declared twice in different ways, in %s and in %s. Keep one"
                        .formatted(object.manifest().key(), first.origin(), object.origin()));
            }
        }
        return firsts.size() == rendering.objects().size() ? rendering : rendering.with(List.copyOf(firsts.values()));
    }

    private static Object identity(Manifest manifest) {
        if (manifest.key().name().isEmpty()) {
            return manifest;
        }
        return manifest.hookEvents().isEmpty() ? manifest.key() : List.of(manifest.key(), manifest.hookEvents());
    }
}
