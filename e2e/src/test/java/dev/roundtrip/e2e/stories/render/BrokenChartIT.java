package dev.roundtrip.e2e.stories.render;

import static dev.roundtrip.e2e.harness.App.IMAGE;
import static dev.roundtrip.e2e.harness.fixtures.Charts.shop;
import static dev.roundtrip.e2e.harness.fixtures.Edit.file;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CONFIG_MAP;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.LongRun;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Edit;

/** A chart that does not render names the cause, and the running app stays as it is and guarded. */
class BrokenChartIT {
    @Story
    void aTemplateErrorNamesTheFile(App app) {
        assertRefused(
                app,
                file("templates/broken.yaml", "{{ required \"give a region\" .Values.region }}"),
                "templates/broken.yaml",
                "give a region");
    }

    @Story
    @LongRun
    void aSchemaErrorNamesTheValue(App app) {
        assertRefused(
                app, file("values.schema.json", "{\"properties\": {\"replicas\": {\"minimum\": 3}}}"), "replicas");
    }

    @Story
    @LongRun
    void aMissingDependencyIsNamed(App app) {
        assertRefused(app, dependingOn(""), "postgres");
    }

    @Story
    @LongRun
    void aDependencysRepositoryThatIsDownIsNamed(App app, App host) {
        host.repo().hosted().setDown(true);

        assertRefused(app, dependingOn(host.repo().url()), host.repo().url());
    }

    @Story
    @LongRun
    void missingValuesAreNamedUntilTheyAreThere(App app) {
        app.deploy(shop("1.0.0"));

        app.configure("helm: {valuesFrom: [{kind: ConfigMap, name: %s-values}]}".formatted(app.name()));

        app.awaitFalse("Applied", "RenderFailed").contains(app.name() + "-values");
        assertGuarded(app);

        app.createBesideGitSync(
                CONFIG_MAP, object(CONFIG_MAP, app.name() + "-values", "data: {values.yaml: 'colour: red'}"));

        app.configMap("settings").await(".data.release", "red");
        app.awaitTrue("Applied");
    }

    private static void assertRefused(App app, Edit fault, String... cause) {
        String running = app.deploy(shop("1.0.0"));
        RequestLog requests = app.recordRequests();

        Status status = app.attempt(shop("2.0.0"), fault);

        assertThat(status.condition("Ready").isFalse()).isTrue();
        assertThat(status.condition("Ready").message()).contains(cause);
        assertThat(status.appliedRevision()).isEqualTo(running);
        assertThat(requests.writes()).isEmpty();
        assertGuarded(app);
    }

    private static void assertGuarded(App app) {
        app.kubectl("set", "image", "deployment/web", "app=shop:hotfix");
        app.deployment("web").await(IMAGE, "shop:1.0.0");
    }

    private static Edit dependingOn(String repository) {
        return file("Chart.yaml", """
                apiVersion: v2
                name: shop
                version: 2.0.0
                dependencies: [{name: postgres, version: 1.0.0, repository: "%s"}]
                """.formatted(repository));
    }
}
