package dev.roundtrip.controller.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.api.status.GitSyncStatus;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;

/**
 * The input of the CRD generator. Other code reads a {@link GitSync} instead. The generator sorts printer columns by
 * their JSON paths, so the paths are written to put Ready early and Revision last.
 */
@Group(GitSync.GROUP)
@Version(GitSync.VERSION)
@Kind(GitSync.KIND)
@Plural(GitSync.PLURAL)
@JsonClassDescription("Deploys a folder of a Git repository, and records what the cluster holds on a state branch.")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type == \"Ready\")].status")
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.conditions[?(@.type==\"Ready\")].reason")
@AdditionalPrinterColumn(name = "Revision", jsonPath = ".status['appliedRevision']")
@AdditionalPrinterColumn(name = "Objects", jsonPath = ".status.objects", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Kept", jsonPath = ".status.keptFields", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.conditions[?(@.type==\"Ready\")].message", priority = 1)
public final class GitSyncResource extends CustomResource<GitSyncSpec, GitSyncStatus> implements Namespaced {
    @Override
    @Required
    @JsonPropertyDescription("What to deploy, and how.")
    public GitSyncSpec getSpec() {
        return super.getSpec();
    }

    /** Without the default, kstatus would report a GitSync as ready before any controller has seen it. */
    @Override
    @Default("{\"observedGeneration\": -1}")
    @JsonPropertyDescription("What the controller last did and saw.")
    public GitSyncStatus getStatus() {
        return super.getStatus();
    }
}
