package dev.roundtrip.e2e.stories.isolation;

import static dev.roundtrip.e2e.harness.fixtures.Edit.without;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.configMap;
import static dev.roundtrip.e2e.harness.fixtures.Fixture.object;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CLUSTER_ROLE;
import static dev.roundtrip.e2e.harness.fixtures.Kind.CONFIG_MAP;
import static dev.roundtrip.e2e.harness.fixtures.Kind.SERVICE_ACCOUNT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.controlplane.AuditLog;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.harness.Environment;
import dev.roundtrip.e2e.harness.RequestLog;
import dev.roundtrip.e2e.harness.Status;
import dev.roundtrip.e2e.harness.Story;

/** A GitSync can do only what its service account may. */
class IdentityIT {
    @Story
    void aTenantActsAsItsServiceAccountAndNoFurther(App neighbour, Environment env) {
        App tenant = env.tenant();
        grantConfigMaps(tenant, "deployer");
        RequestLog requests = tenant.recordRequests();

        tenant.configure("serviceAccountName: deployer").deploy(configMap("settings", "1"), configMap("legacy", "1"));
        tenant.kubectl("patch", "configmap", "settings", "-p", "data: {release: hotfix}");
        tenant.configMap("settings").await(".data.release", "1");
        String allowed = tenant.deploy(without("legacy.yaml"));
        tenant.configMap("legacy").awaitGone();

        assertThat(requests.all())
                .filteredOn(request -> request.resource().equals("configmaps"))
                .extracting(AuditLog.Request::actingAs)
                .containsOnly("system:serviceaccount:" + tenant.namespace() + ":deployer");

        neighbour.create(CONFIG_MAP, configMap("theirs", "planted-neighbours-value"));
        Status status = tenant.attempt(configMap("theirs", "taken").with(".metadata.namespace", neighbour.namespace()));

        status.assertFalse("Applied", "ApplyFailed").contains("deployer", neighbour.namespace());
        assertThat(status.appliedRevision()).isEqualTo(allowed);
        assertThat(neighbour.configMap("theirs").at(".data.release")).isEqualTo("planted-neighbours-value");

        String role = env.uniqueName();
        tenant.attempt(without("theirs.yaml"), object(CLUSTER_ROLE, role, "{}"))
                .assertFalse("Applied", "ApplyFailed")
                .contains("deployer");
        assertThat(tenant.object(CLUSTER_ROLE, role).exists()).isFalse();

        tenant.deploy(without(role + ".yaml"));
        tenant.barrier();
        tenant.assertNeverShown("planted-neighbours-value");
    }

    @Story
    void aTenantThatNamesNoAccountActsAsDefault(Environment env) {
        App tenant = env.tenant();

        tenant.attempt(configMap("settings", "1"))
                .assertFalse("Applied", "ApplyFailed")
                .contains("default");
        assertThat(tenant.configMap("settings").exists()).isFalse();

        grantConfigMaps(tenant, "default");
        tenant.sync();
        tenant.awaitApplied(tenant.repo().tip("main"));
    }

    @Story
    void anAccountBindsAGitSyncInTheControllersNamespaceToo(App app) {
        app.createBesideGitSync(SERVICE_ACCOUNT, object(SERVICE_ACCOUNT, app.name(), "{}"));

        app.configure("serviceAccountName: " + app.name())
                .attempt(configMap("settings", "1"))
                .assertFalse("Applied", "ApplyFailed");

        assertThat(app.configMap("settings").exists()).isFalse();
    }

    private static void grantConfigMaps(App tenant, String account) {
        if (!account.equals("default")) {
            tenant.create(SERVICE_ACCOUNT, object(SERVICE_ACCOUNT, account, "{}"));
        }
        tenant.kubectl("create", "role", account, "--verb=*", "--resource=configmaps");
        tenant.kubectl(
                "create",
                "rolebinding",
                account,
                "--role=" + account,
                "--serviceaccount=" + tenant.namespace() + ":" + account);
    }
}
