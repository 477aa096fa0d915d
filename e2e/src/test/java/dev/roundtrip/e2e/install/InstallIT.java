package dev.roundtrip.e2e.install;

import static dev.roundtrip.e2e.harness.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The stage's controller runs under the default installation. This one has the least that can be installed. */
class InstallIT {
    private static final String IMAGE = "registry.example/roundtrip:1";

    @Test
    void anInstallationForTenantsIsAdmittedUpgradesInPlaceAndPassesTheRoundTrip(@TempDir Path folder)
            throws IOException {
        try (EmptyCluster site = new EmptyCluster(folder)) {
            Command kubectl = site.cluster.kubectl().with("--namespace=roundtrip-system");
            site.install()
                    .run("--cluster-name=east", "--image=" + IMAGE, "--replicas=2", "--run-flag=--log-format=json");
            assertRestricted(site, kubectl);
            kubectl.run("apply", "--dry-run=server", "-f", "../deploy/examples/webhook-ingress.yaml");

            JsonNode first = site.deployment();
            assertThat(site.install().run("--cluster-name=east", "--tenants-only"))
                    .contains("roundtrip-cluster-admin is deleted");
            site.install().run("--cluster-name=east");
            assertThat(site.deployment().path("spec")).isEqualTo(first.path("spec"));
            assertThat(site.install().attempt("--cluster-name=west").err()).contains("installed as east");
            assertThat(site.install()
                            .attempt("--cluster-name=west", "--shard=blue")
                            .err())
                    .contains("installed as east");
            site.install().run("--cluster-name=east", "--shard=blue", "--replicas=0");
            assertThat(kubectl.run("get", "deployment/roundtrip-blue", "-o=jsonpath={..image}"))
                    .isEqualTo(IMAGE);
            assertThat(site.install()
                            .attempt("--cluster-name=east", "-n", "other")
                            .err())
                    .contains("installed in namespace roundtrip-system");

            String[] flags = site.arguments().stream()
                    .skip(1)
                    .filter(flag -> !flag.startsWith("--data-dir"))
                    .toArray(String[]::new);
            try (var _ = ControllerProcess.start(site.cluster.installedKubeconfig(), folder, flags)) {
                site.passRoundTrip();
                assertTenantRoles(site);

                assertThat(site.cluster.audit().requests())
                        .anyMatch(request -> request.resource().equals("leases"))
                        .filteredOn(request -> request.actingAs().isEmpty())
                        .noneMatch(request -> request.code() == 403);
                site.createPlatform();
                eventually(() ->
                        site.platform().assertFalse("Applied", "ApplyFailed").contains("serviceAccountName"));
                assertRemovingSparesTheApps(site, kubectl);
            }
        }
    }

    /** A GitSync with no targetNamespace deploys beside the controller. */
    private static void assertRemovingSparesTheApps(EmptyCluster site, Command kubectl) {
        kubectl.run("create", "configmap", "an-app");
        site.roundtrip().run("uninstall");
        assertThat(kubectl.run("get", "namespace/roundtrip-system", "-o=jsonpath={.status.phase}"))
                .isEqualTo("Active");
        kubectl.run("get", "configmap/an-app");
        assertThat(kubectl.run("get", "deployments,clusterroles,clusterrolebindings,crds", "-o=name"))
                .doesNotContain("roundtrip");
    }

    private static void assertTenantRoles(EmptyCluster site) {
        Command kubectl = site.cluster.kubectl().with("--namespace=shop");
        kubectl.run("create", "rolebinding", "viewer", "--clusterrole=view", "--user=viewer");
        Command viewer = kubectl.with("auth", "can-i", "--as=viewer");
        Command editor = kubectl.with("auth", "can-i", "--as=ada", "--as-group=shop-team");

        eventually(() -> assertThat(viewer.attempt("list", "gitsyncs").out()).startsWith("yes"));
        assertThat(viewer.attempt("patch", "gitsyncs").out()).startsWith("no");
        assertThat(editor.attempt("patch", "gitsyncs").out()).startsWith("yes");
        assertThat(editor.attempt("patch", "gitsyncs", "--subresource=status").out())
                .startsWith("no");
    }

    private static void assertRestricted(EmptyCluster site, Command kubectl) {
        eventually(() -> assertThat(site.cluster
                        .api()
                        .get("/api/v1/namespaces/roundtrip-system/pods")
                        .path("items"))
                .extracting(pod -> Json.text(pod.at("/spec/containers/0"), "image"))
                .containsExactly(IMAGE, IMAGE));
        eventually(() -> assertThat(kubectl.attempt("run", "plain", "--image=" + IMAGE, "--dry-run=server")
                        .err())
                .contains("forbidden: violates PodSecurity \"restricted"));
    }
}
