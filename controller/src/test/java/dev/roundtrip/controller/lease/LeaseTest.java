package dev.roundtrip.controller.lease;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.renderer.manifest.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class LeaseTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
            the last leader's from a snapshot,         2, 2030-01-01T09:59:00Z, true
            a successor's,                             4, 2030-01-01T10:05:00Z, false
            a successor's whose clock is behind,       4, 2030-01-01T09:59:00Z, false
            cleared by hand in this term,              3, 2030-01-01T10:00:00Z, false
            taken by a standby after a restore,        2, 2030-01-01T10:05:00Z, false
            """)
    void onlyALeaseFromBeforeThisTermHasBeenRestored(String what, int transitions, String renewed, boolean restored) {
        assertThat(lease(transitions, renewed).precedes(lease(3, "2030-01-01T10:00:00Z")))
                .isEqualTo(restored);
    }

    private static Lease lease(int transitions, String renewed) {
        ObjectNode object = Json.object();
        object.putObject("spec").put("leaseTransitions", transitions).put("renewTime", renewed);
        return new Lease(object);
    }
}
