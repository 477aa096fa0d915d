package dev.roundtrip.e2e.harness;

import static dev.roundtrip.e2e.harness.fixtures.Fixture.crd;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CLAIM;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CRD;
import static dev.roundtrip.e2e.harness.fixtures.Kind.GIT_SYNC;

import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;
import java.util.List;
import java.util.Map;

/** Objects that hold data, or own what does. */
public final class DataFixtures {
    public static final Kind VOLUME = Kind.clusterWide("v1", "PersistentVolume");

    private DataFixtures() {}

    /** Installs a CRD directly, not through Git. */
    public static Kind define(App app, String apiVersion, String kind) {
        Kind defined = Kind.namespaced(apiVersion, kind);
        app.create(CRD, crd(defined)).await(".status.conditions[type=\"Established\"].status", "True");
        return defined;
    }

    /** A PersistentVolumeClaim that stays unbound. */
    public static Fixture claim(String name) {
        return object(CLAIM, name, "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}");
    }

    public static Fixture volume(String name) {
        return object(
                VOLUME,
                name,
                "spec: {storageClassName: %s, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /srv}}"
                        .formatted(name));
    }

    public static Fixture ownedBy(Resource owner, Fixture object) {
        return object.with(
                ".metadata.ownerReferences",
                List.of(Map.of(
                        "apiVersion",
                        owner.kind().apiVersion(),
                        "kind",
                        owner.kind().kind(),
                        "name",
                        owner.name(),
                        "uid",
                        owner.uid())));
    }

    /** The manifest of {@code child}'s GitSync, for a parent GitSync to deploy. */
    public static Fixture nested(App child) {
        return object(GIT_SYNC, child.name(), "spec: {deletionPolicy: Delete}")
                .with(".metadata.namespace", child.gitSync().namespace())
                .with(".spec.source.url", child.repo().url())
                .with(".spec.targetNamespace", child.namespace());
    }
}
