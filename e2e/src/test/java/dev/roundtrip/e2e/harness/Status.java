package dev.roundtrip.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.e2e.harness.fixtures.Values;
import dev.roundtrip.renderer.manifest.Json;
import java.util.List;
import org.assertj.core.api.AbstractStringAssert;
import tools.jackson.databind.JsonNode;

/** A GitSync's status at one moment. Every status that a story reads is checked against {@link StatusInvariants}. */
public record Status(JsonNode gitSync) {

    /** All empty for a condition that is not there. */
    public record Condition(String type, String status, String reason, String message) {
        static Condition read(JsonNode json) {
            return new Condition(
                    Json.text(json, "type"),
                    Json.text(json, "status"),
                    Json.text(json, "reason"),
                    Json.text(json, "message"));
        }

        public boolean isTrue() {
            return status.equals("True");
        }

        public boolean isFalse() {
            return status.equals("False");
        }
    }

    public Status {
        StatusInvariants.check(gitSync);
    }

    /** A value below {@code .status}, as in {@code at(".objects")}. */
    public String at(String fieldPath) {
        return Values.at(gitSync, ".status" + fieldPath);
    }

    public String appliedRevision() {
        return at(".appliedRevision");
    }

    public int keptFields() {
        return gitSync.path("status").path("keptFields").asInt(0);
    }

    public List<String> notices() {
        return gitSync.path("status")
                .path("notices")
                .valueStream()
                .map(JsonNode::asString)
                .toList();
    }

    public Condition condition(String type) {
        return conditionOf(gitSync, type);
    }

    public void assertTrue(String type) {
        Condition condition = condition(type);
        assertThat(condition.status()).as("%s, which is %s", type, condition).isEqualTo("True");
    }

    /** Asserts that the condition is False with {@code reason}, and returns an assertion on its message. */
    public AbstractStringAssert<?> assertFalse(String type, String reason) {
        Condition condition = condition(type);
        assertThat(condition.status() + " " + condition.reason())
                .as("%s, which is %s", type, condition)
                .isEqualTo("False " + reason);
        return assertThat(condition.message()).as("the message of %s", reason);
    }

    static Condition conditionOf(JsonNode gitSync, String type) {
        return gitSync.path("status")
                .path("conditions")
                .valueStream()
                .map(Condition::read)
                .filter(condition -> condition.type().equals(type))
                .findFirst()
                .orElse(Condition.read(Json.ABSENT));
    }
}
