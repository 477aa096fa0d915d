package dev.roundtrip.e2e.stories.deploy;

import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CLAIM;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SERVICE_ACCOUNT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.Resource;
import dev.roundtrip.e2e.harness.Story;
import dev.roundtrip.e2e.harness.fixtures.Fixture;
import dev.roundtrip.e2e.harness.fixtures.Kind;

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
    void aClaimThatWaitsForItsPodHoldsUpNeitherHealthNorWavesNorHooks(App app, Environment env) {
        String name = env.uniqueName();
        app.createBesideGitSync(SERVICE_ACCOUNT, object(SERVICE_ACCOUNT, name, "{}"));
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
        env.api().create(STORAGE_CLASS.collection(""), onDemand.json());
        app.configMap("later").await(".data.release", "1");
        app.awaitTrue("Ready");

        app.deploy(claim("scratch", name).annotated("argocd.argoproj.io/hook", "PreSync"));
        assertThat(app.roundtrip("status").out()).contains("will be bound when a Pod uses it");

        new Resource(env, STORAGE_CLASS, "", name).delete();
        app.awaitFalse("Healthy", "Progressing").contains("not bound");
    }
}
