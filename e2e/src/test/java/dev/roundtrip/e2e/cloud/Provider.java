package dev.roundtrip.e2e.cloud;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/** Reconciles a managed resource in the order of crossplane-runtime, for a kind whose identifier the cloud picks. */
record Provider(Cloud cloud) {
    /** A Go client that names no manager goes by the name of its program. */
    private static final String MANAGER = "provider";

    private static final String FINALIZER = "finalizer.managedresource.crossplane.io";
    private static final String NAME = "crossplane.io/external-name";
    private static final String PENDING = "crossplane.io/external-create-pending";
    private static final String SUCCEEDED = "crossplane.io/external-create-succeeded";

    void reconcile(ReconciledObject managed) {
        if (managed.annotation(PENDING).compareTo(managed.annotation(SUCCEEDED)) > 0) {
            managed.report(
                    MANAGER,
                    "{conditions: [{type: Synced, status: 'False', reason: ReconcileError, message: cannot determine creation result}]}");
            return;
        }
        if (managed.isDeleting()) {
            managed.finalizer(MANAGER, FINALIZER, !cloud.delete(managed.annotation(NAME)));
            return;
        }
        managed.finalizer(MANAGER, FINALIZER, true);
        JsonNode settings = managed.json().path("spec").path("forProvider");
        if (!cloud.update(managed.annotation(NAME), settings)) {
            managed.annotate(MANAGER, PENDING, now());
            String id = cloud.create(managed.kind.kind().toLowerCase(Locale.ROOT), settings);
            managed.update(MANAGER, "metadata: {annotations: {%s: %s, %s: '%s'}}", NAME, id, SUCCEEDED, now());
        }
        if (!settings.has("availabilityZone")) {
            managed.update(
                    MANAGER, "spec: {forProvider: {availabilityZone: %sa}}", managed.at(".spec.forProvider.region"));
        }
        managed.report(
                MANAGER,
                "{atProvider: {id: %s}, conditions: [{type: Ready, status: 'True', reason: Available}, {type: Synced, status: 'True', reason: ReconcileSuccess}]}",
                managed.annotation(NAME));
    }

    private static String now() {
        return Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
