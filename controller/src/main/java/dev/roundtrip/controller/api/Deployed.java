package dev.roundtrip.controller.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** One entry of a GitSync's history. The subject must already be redacted; a long one is cut short here. */
public record Deployed(
        @JsonPropertyDescription("The full hash of the source commit.")
        String revision,

        @JsonPropertyDescription("The version of spec.helm.chart that went with it.")
        String chartVersion,

        @JsonPropertyDescription("When it was applied.") String time,

        @JsonPropertyDescription("The commit's subject.") String subject,

        @JsonPropertyDescription("Whether a rollback applied it.")
        boolean rollback) {

    public static final int LISTED = 20;

    public Deployed {
        subject = Clip.to(Clip.VALUE, subject);
    }

    static Deployed read(JsonNode entry) {
        return new Deployed(
                Json.text(entry, "revision"),
                Json.text(entry, "chartVersion"),
                Json.text(entry, "time"),
                Json.text(entry, "subject"),
                entry.path("rollback").asBoolean(false));
    }

    /** The pin that would bring this deploy back. */
    public Rollback pin() {
        return new Rollback(revision, chartVersion);
    }

    /** The history with this as its newest entry, unless that is the same deploy. */
    public List<Deployed> onTopOf(List<Deployed> history) {
        return !history.isEmpty() && history.getFirst().pin().equals(pin())
                ? history
                : Stream.concat(Stream.of(this), history.stream()).limit(LISTED).toList();
    }
}
