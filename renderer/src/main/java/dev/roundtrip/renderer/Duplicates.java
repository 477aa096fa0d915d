package dev.roundtrip.renderer;

import dev.roundtrip.renderer.manifest.ObjectKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An object may be declared several times only in the same way. */
final class Duplicates {
    private Duplicates() {}

    static Rendering remove(Rendering rendering) throws RenderException {
        Map<ObjectKey, Rendered> firsts =
                LinkedHashMap.newLinkedHashMap(rendering.objects().size());
        for (Rendered object : rendering.objects()) {
            Rendered first = firsts.putIfAbsent(object.manifest().key(), object);
            if (first != null && !first.manifest().equals(object.manifest())) {
                throw new RenderException("%s is declared twice in different ways, in %s and in %s. Keep one"
                        .formatted(object.manifest().key(), first.origin(), object.origin()));
            }
        }
        return firsts.size() == rendering.objects().size()
                ? rendering
                : new Rendering(List.copyOf(firsts.values()), rendering.notices());
    }
}
