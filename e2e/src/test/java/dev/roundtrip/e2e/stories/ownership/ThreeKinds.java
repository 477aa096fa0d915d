package dev.roundtrip.e2e.stories.ownership;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static dev.roundtrip.e2e.harness.FieldManagers.install;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.crd;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Values.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.FieldManagers;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.fixtures.Edit;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import java.util.List;
import java.util.function.Consumer;

/**
 * A ConfigMap, a custom resource with a schema and one without, which all hold strings under {@code data} and are all
 * treated alike.
 */
final class ThreeKinds {
    static final Kind TYPED = Kind.namespaced("trio.example.test/v1", "Typed");
    static final Kind LOOSE = Kind.namespaced("trio.example.test/v1", "Loose");

    private static final String SCHEMA = """
            type: object
            properties:
              data: {type: object, additionalProperties: {type: string}}
              spec:
                type: object
                properties:
                  tier: {type: string, default: basic}
                  replicas: {type: integer}
                  pools:
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [zone]
                    items:
                      type: object
                      required: [zone]
                      properties: {zone: {type: string}, size: {type: integer}, disk: {type: integer, default: 10}}
              status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            """;

    private final App app;
    private final List<Resource> objects;

    ThreeKinds(App app) {
        this.app = app;
        this.objects = List.of(app.configMap("plain"), app.object(TYPED, "typed"), app.object(LOOSE, "loose"));
        define(app);
    }

    static synchronized void define(App app) {
        if (!app.object(Kind.CRD, crd(LOOSE).name()).exists()) {
            install(app, scalable(TYPED).with(".spec.versions[0].schema.openAPIV3Schema", yaml(SCHEMA)));
            install(app, scalable(LOOSE));
        }
    }

    private static Fixture scalable(Kind kind) {
        return crd(kind)
                .with(
                        ".spec.versions[0].subresources.scale",
                        yaml("{specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}"));
    }

    List<Fixture> manifests(String data) {
        return objects.stream()
                .map(each -> object(each.kind(), each.name(), "data: " + data))
                .toList();
    }

    Edit declaring(String data) {
        return Edit.all(manifests(data));
    }

    void each(Consumer<Resource> action) {
        objects.forEach(action);
    }

    void patchAs(String manager, String data) {
        each(object -> object.patchAs(manager, "data: " + data));
    }

    void await(String data) {
        eventually(() -> assertHolds(data));
    }

    void assertHolds(String data) {
        each(object -> assertThat(object.get().path("data")).as("%s", object).isEqualTo(yaml(data)));
    }

    void awaitKept(String... fields) {
        each(object -> FieldManagers.awaitKept(app, object, fields));
    }
}
