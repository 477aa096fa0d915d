package dev.roundtrip.e2e.cloud;

import dev.roundtrip.renderer.manifest.Json;
import tools.jackson.databind.JsonNode;

/** Reconciles a VPC in the order of ACK's runtime. Its identifier is in the status and nowhere else. */
record Ack(Cloud cloud) {
    private static final String MANAGER = "controller";
    private static final String FINALIZER = "finalizers.ec2.services.k8s.aws/VPC";
    private static final String ADOPTED = "services.k8s.aws/adopted";

    void reconcile(ReconciledObject vpc) {
        String id = vpc.at(".status.vpcID");
        if (vpc.isDeleting()) {
            vpc.finalizer(MANAGER, FINALIZER, vpc.hasFinalizer(FINALIZER) && !cloud.delete(id));
            return;
        }
        boolean adopted = vpc.annotation(ADOPTED).equals("true");
        boolean adopting = vpc.annotation("services.k8s.aws/adoption-policy").equals("adopt-or-create")
                && !adopted
                && !vpc.hasFinalizer(FINALIZER);
        if (adopting) {
            id = Json.text(Json.parse(vpc.annotation("services.k8s.aws/adoption-fields")), "vpcID");
        }
        JsonNode settings = vpc.json().path("spec");
        boolean found = cloud.update(id, settings);
        if (!found && adopted) {
            vpc.report(
                    MANAGER,
                    "{conditions: [{type: ACK.ResourceSynced, status: Unknown, reason: adopted resource not found}]}");
            return;
        }
        vpc.finalizer(MANAGER, FINALIZER, true);
        if (!found) {
            id = cloud.create("vpc", settings);
        } else if (adopting) {
            vpc.annotate(MANAGER, ADOPTED, "true");
        }
        if (!settings.has("instanceTenancy")) {
            vpc.update(MANAGER, "spec: {instanceTenancy: default}");
        }
        vpc.report(MANAGER, """
                {vpcID: %s, ownerID: "111122223333", state: available,
                 ackResourceMetadata: {ownerAccountID: "111122223333", region: eu-west-1},
                 conditions: [{type: ACK.ResourceSynced, status: 'True'}]}""", id);
    }
}
