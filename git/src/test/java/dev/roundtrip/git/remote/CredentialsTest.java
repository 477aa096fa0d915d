package dev.roundtrip.git.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class CredentialsTest {
    private static Credentials of(String key, String value) {
        return Credentials.fromSecret(Map.of(key, value.getBytes(UTF_8)));
    }

    @Test
    void areEqualByValue() {
        assertThat(of("password", "hunter2\r\n"))
                .isEqualTo(of("password", "hunter2"))
                .hasSameHashCodeAs(of("password", "hunter2"));
        assertThat(of("password", "hunter2"))
                .isNotEqualTo(of("bearerToken", "hunter2"))
                .isNotEqualTo(of("password", "hunter2 "));
        assertThat(of("caFile", "pem")).isEqualTo(of("ca.crt", "pem"));
        assertThat(of("unrelated", "x")).isEqualTo(Credentials.NONE);
    }

    @Test
    void keepTheFingerprintUnderWhichCommitsAreQueued() {
        assertThat(of("password", "hunter2").values()).containsExactly("", "hunter2", "", "");
        assertThat(of("identity", "a").values())
                .isNotEqualTo(of("known_hosts", "a").values());
    }

    @Test
    void aPassphraseIsNoLogin() {
        Credentials ssh = Credentials.fromSecret(Map.of("identity", new byte[] {'k'}, "password", new byte[] {'p'}));

        assertThat(ssh.withUrlLogin("", "").authorization()).isEmpty();
    }

    @Test
    void neverShow() {
        Credentials credentials = of("password", "hunter2");

        assertThat(credentials + " " + new Remote("https://ada:hunter2@git.example/a", credentials))
                .doesNotContain("hunter2");
        assertThat(credentials.mask(
                        "bad hunter2 in " + credentials.authorization().orElseThrow()))
                .isEqualTo("bad *** in Basic ***");
    }
}
