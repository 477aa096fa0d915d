package dev.roundtrip.controller.plan.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class BuiltInDefaultsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            .spec.containers[name="a"].livenessProbe.httpGet.path | "/"   | true
            .spec.volumes[name="a"].hostPath.path                 | "/"   | false
            .webhooks[name="a"].timeoutSeconds                    | 10    | true
            .spec.containers[name="a"].livenessProbe.timeoutSeconds | 10  | false
            .spec.suspend                                         | false | true
            .spec.automountServiceAccountToken                    | false | false
            .spec.securityContext.runAsUser                       | 0     | false
            """)
    void aValueIsADefaultOnlyInItsPlace(String path, String value, boolean isDefault) {
        JsonNode object = Json.parse("{\"apiVersion\": \"v1\", \"kind\": \"Pod\"}");

        assertThat(BuiltInDefaults.isDefault(object, FieldPath.parse(path), Json.parse(value)))
                .isEqualTo(isDefault);
    }
}
