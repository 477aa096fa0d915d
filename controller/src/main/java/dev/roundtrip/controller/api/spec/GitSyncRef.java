package dev.roundtrip.controller.api.spec;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;

/** Another GitSync, which must be applied and healthy first. */
public record GitSyncRef(
        @Required @Pattern(SchemaRules.SUBDOMAIN) @Size(max = 253) @JsonPropertyDescription("The name of a GitSync.")
        String name,

        @Pattern(SchemaRules.LABEL) @Size(max = 63) @JsonPropertyDescription("Its namespace. Default: this GitSync's.")
        String namespace) {}
