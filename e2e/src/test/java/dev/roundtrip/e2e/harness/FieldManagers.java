package dev.roundtrip.e2e.harness;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import dev.roundtrip.renderer.manifest.Json;

/** Helpers for the stories about field ownership. */
public final class FieldManagers {
    private FieldManagers() {}

    /** A server-side apply, unforced unless {@code flags} say otherwise. A conflict throws. */
    public static void applyAs(App app, String manager, Fixture object, String... flags) {
        app.gitSync()
                .env()
                .kubectl()
                .with("apply", "--server-side", "--validate=false", "--field-manager=" + manager)
                .with("--namespace", app.namespace(), "-f", "-")
                .reading(object.yaml())
                .run(flags);
    }

    /** Installs a CRD directly, not through Git. Several stories may install the same one. */
    public static void install(App app, Fixture definition) {
        applyAs(app, "platform", definition);
        app.object(Kind.CRD, definition.name()).await(".status.conditions[type=\"Established\"].status", "True");
    }

    /** Waits until the status lists just these fields of the object, each as {@code path outcome by manager}. */
    public static void awaitKept(App app, Resource object, String... fields) {
        eventually(() -> assertThat(app.status()
                        .gitSync()
                        .at("/status/kept")
                        .valueStream()
                        .filter(field -> Json.text(field, "object").equals(object.toString()))
                        .map(field -> "%s %s by %s"
                                .formatted(
                                        Json.text(field, "path"),
                                        Json.text(field, "outcome"),
                                        Json.text(field, "manager"))))
                .as("the kept fields of %s", object)
                .containsExactlyInAnyOrder(fields));
    }
}
