package dev.roundtrip.controller.user;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.spec.Rollback;
import dev.roundtrip.renderer.manifest.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RollbacksTest {
    /** The applied commit renders the same as the newest entry. The oldest entry is from an earlier release. */
    private static final GitSync SYNC = GitSync.read(Json.parse("""
            {"metadata": {"name": "shop", "namespace": "apps"},
             "spec": {"helm": {"values": {"colour": "red"}}},
             "status": {"appliedRevision": "ccccccc", "history": [
               {"revision": "bbbbbbb", "inputs": "red"},
               {"revision": "bbbbbbb", "inputs": "green", "chartVersion": "1.0.0"},
               {"revision": "bbbbbbb"},
               {"revision": "aaaaaaa"}]}}"""));

    @ParameterizedTest
    @CsvSource({
        "bbbbbbb, bbbbbbb, '', red, false",
        "bbbbbbb:green, bbbbbbb, 1.0.0, green, false",
        "bbbbbbb:, bbbbbbb, '', '', true",
        "ccccccc, ccccccc, '', red, false",
        "aaaaaaa, aaaaaaa, '', '', true",
        "never-deployed, never-deployed, '', '', true"
    })
    void aRevisionGoesWithItsInputsOrSaysThatItCannot(
            String named, String commit, String chart, String inputs, boolean caveat) throws Exception {
        Rollback pin = Rollbacks.named(SYNC, named, "", revision -> revision);

        assertThat(pin).isEqualTo(new Rollback(commit, chart, inputs));
        assertThat(Rollbacks.caveat(SYNC, pin).isPresent()).isEqualTo(caveat);
    }

    @Test
    void thePreviousDeployMayBeOfTheSameCommit() {
        assertThat(Rollbacks.previous(SYNC)).isEqualTo(new Rollback("bbbbbbb", "1.0.0", "green"));
        assertThatThrownBy(() -> Rollbacks.named(SYNC, "bbbbbbb:blue", "", revision -> revision))
                .hasMessageContaining("has no deploy bbbbbbb:blue");
    }
}
