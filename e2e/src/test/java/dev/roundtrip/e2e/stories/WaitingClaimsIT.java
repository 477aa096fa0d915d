package dev.roundtrip.e2e.stories;

import static dev.roundtrip.e2e.harness.Fixture.configMap;
import static dev.roundtrip.e2e.harness.Fixture.object;
import static dev.roundtrip.e2e.harness.Kind.CLAIM;
import static dev.roundtrip.e2e.harness.Kind.SERVICE_ACCOUNT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Fixture;
import dev.roundtrip.e2e.harness.Kind;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Scene;
import dev.roundtrip.e2e.harness.Story;

/** Claims whose StorageClass binds them only once a Pod uses them. */
class WaitingClaimsIT {
    private static final Kind STORAGE_CLASS = new Kind("storage.k8s.io/v1", "StorageClass", "storageclasses", false);
    private static final String WAVE = "argocd.argoproj.io/sync-wave";

    private static Fixture claim(String name, String storageClass) {
        return object(
                CLAIM,
                name,
                "spec: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
                        .formatted(storageClass));
    }

    @Story
    void aClaimThatWaitsForItsPodHoldsUpNeitherHealthNorWavesNorHooks(App app, Scene scene) {
        String name = scene.uniqueName();
        app.createBeside(SERVICE_ACCOUNT, object(SERVICE_ACCOUNT, name, "{}"));
        app.kubectl("create", "role", name, "--verb=*", "--resource=configmaps,persistentvolumeclaims");
        app.kubectl(
                "create",
                "rolebinding",
                name,
                "--role=" + name,
                "--serviceaccount=" + app.gitSync().namespace() + ":" + name);
        app.configure("serviceAccountName: " + name);

        app.repo().push(claim("data", name), configMap("later", "1").annotated(WAVE, "1"));
        app.requestSync();
        app.object(CLAIM, "data").await(".status.phase", "Pending");
        app.awaitFalse("Healthy", "Progressing");
        assertThat(app.configMap("later").exists())
                .as("while the class is missing")
                .isFalse();

        Fixture onDemand = object(
                STORAGE_CLASS, name, "{provisioner: disk.example.test, volumeBindingMode: WaitForFirstConsumer}");
        scene.api().create(STORAGE_CLASS.collection(""), onDemand.json());
        app.configMap("later").await(".data.release", "1");
        app.awaitTrue("Ready");

        app.deploy(claim("scratch", name).annotated("argocd.argoproj.io/hook", "PreSync"));
        assertThat(app.roundtrip("status").out()).contains("will be bound when a Pod uses it");

        new Resource(scene, STORAGE_CLASS, "", name).delete();
        app.awaitFalse("Healthy", "Progressing").contains("not bound");
    }
}
