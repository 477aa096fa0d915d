package dev.roundtrip.renderer;

import java.util.List;

/**
 * The objects as they are written, with no namespace filled in. There may be none.
 *
 * @param notices what was skipped, and why
 */
public record Rendering(List<Rendered> objects, List<String> notices) {
    static final Rendering EMPTY = new Rendering(List.of(), List.of());

    public Rendering {
        objects = List.copyOf(objects);
        notices = List.copyOf(notices);
    }
}
