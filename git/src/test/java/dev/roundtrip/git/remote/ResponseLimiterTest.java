package dev.roundtrip.git.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import org.junit.jupiter.api.Test;

class ResponseLimiterTest {
    private static final int KIB = 1024;

    @Test
    void countsOnlyWhatIsNotPartOfAPack() throws Exception {
        Remote remote = new Remote("https://git.example/shop.git", Credentials.NONE);
        ResponseLimiter limiter = new ResponseLimiter(RemoteAddress.of(remote, false), KIB);
        InputStream response = limiter.counting(new ByteArrayInputStream(new byte[4 * KIB]));

        limiter.stored(response.readNBytes(KIB).length);
        assertThat(response.readNBytes(KIB)).hasSize(KIB);
        assertThatThrownBy(response::read).hasMessageContaining("more than 1 KiB of refs and messages");
    }
}
