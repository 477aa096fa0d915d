package dev.roundtrip.e2e.stories.ownership;

import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.FieldManagers;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import java.util.List;
import java.util.stream.IntStream;

/** Somebody deletes an object and creates another with the same name, while Roundtrip is re-creating it. */
class ReplacedObjectIT {
    @Story
    void whatTheNewObjectAddsIsUndoneWhoeverComesFirst(App app) {
        List<String> names = IntStream.range(0, 12).mapToObj(n -> "part-" + n).toList();
        app.configure("allowEmpty: true")
                .deploy(Edit.all(
                        names.stream().map(name -> configMap(name, "1")).toList()));

        for (String name : names) {
            app.configMap(name).delete();
            app.configMap(name).applyAs("kubectl", configMap(name, "1").with(".data.debug", "on"));
        }

        names.forEach(name -> app.configMap(name).await(".data", "{\"release\":\"1\"}"));
        app.deploy(Edit.all(
                names.stream().skip(1).map(name -> without(name + ".yaml")).toList()));
        names.stream().skip(1).forEach(name -> app.configMap(name).awaitGone());
    }

    @Story
    @LongRun
    void anOperatorThatAppliesGetsItsFieldsBackAfterADeployReplacesTheObject(App app) {
        Fixture frozen = configMap("settings", "1").with(".immutable", true).annotated("roundtrip.dev/replace", "true");
        Fixture note = Fixture.object(Kind.CONFIG_MAP, "settings", "{}");
        app.deploy(frozen);
        FieldManagers.applyAs(app, "notary", note.annotated("seal", "1"));
        FieldManagers.awaitKept(app, app.configMap("settings"), ".metadata.annotations.seal kept by notary");

        app.deploy(frozen.with(".data.release", "2"));

        assertThat(app.configMap("settings").at(".metadata.annotations.seal")).isEqualTo("1");
        FieldManagers.applyAs(app, "notary", note.annotated("seal", "2"));
        assertThat(app.configMap("settings").at(".metadata.annotations.seal")).isEqualTo("2");
    }
}
