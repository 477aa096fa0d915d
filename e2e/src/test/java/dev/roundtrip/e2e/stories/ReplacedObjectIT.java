package dev.roundtrip.e2e.stories;

import static dev.roundtrip.e2e.harness.Edit.without;
import static dev.roundtrip.e2e.harness.Fixture.configMap;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Edit;
import dev.roundtrip.e2e.harness.Story;
import java.util.List;
import java.util.stream.IntStream;

/** Somebody deletes an object and makes another of its name, racing its restoration. */
class ReplacedObjectIT {
    @Story
    void whatTheNewObjectAddsIsUndoneWhoeverComesFirst(App app) {
        List<String> names = IntStream.range(0, 12).mapToObj(n -> "part-" + n).toList();
        app.deploy(Edit.all(names.stream().map(name -> configMap(name, "1")).toList()));

        for (String name : names) {
            app.configMap(name).delete();
            app.configMap(name).applyAs("kubectl", configMap(name, "1").with(".data.debug", "on"));
        }

        names.forEach(name -> app.configMap(name).await(".data", "{\"release\":\"1\"}"));
        app.deploy(Edit.all(
                names.stream().skip(1).map(name -> without(name + ".yaml")).toList()));
        names.stream().skip(1).forEach(name -> app.configMap(name).awaitGone());
    }
}
