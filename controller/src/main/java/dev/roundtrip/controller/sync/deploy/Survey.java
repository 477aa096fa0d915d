package dev.roundtrip.controller.sync.deploy;

import dev.roundtrip.controller.render.DesiredState;
import dev.roundtrip.controller.sync.App;
import dev.roundtrip.controller.sync.state.ManagedObject;
import java.util.ArrayList;
import java.util.List;

/**
 * What a commit leaves to do, found in one pass on the loop so that the rest of a deploy costs what changed.
 *
 * @param open the targets that may need watching, recording or writing, in the commit's order
 * @param doubtful the objects that may have left Git or come back to it
 */
public record Survey(List<DesiredState.Target> open, List<ManagedObject> doubtful) {
    static Survey of(App app, DesiredState declaration) {
        List<DesiredState.Target> open = new ArrayList<>();
        List<ManagedObject> returned = new ArrayList<>();
        int declared = 0;
        for (DesiredState.Target target : declaration.targets.values()) {
            ManagedObject object = app.inventory.get(target.key());
            if (object == null) {
                open.add(target);
                continue;
            }
            declared++;
            boolean inGit = object.standing.isInGit();
            if (!inGit) {
                returned.add(object);
            }
            if (!inGit || !object.isWatchedFor(target.manifest()) || !object.isAt(target.manifest(), app.id)) {
                open.add(target);
            }
        }
        return new Survey(open, declared == app.inventory.size() ? returned : app.inventory.all());
    }
}
