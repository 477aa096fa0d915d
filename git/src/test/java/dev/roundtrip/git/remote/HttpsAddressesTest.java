package dev.roundtrip.git.remote;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.URISyntaxException;
import org.eclipse.jgit.transport.URIish;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing here makes a request. */
class HttpsAddressesTest {
    @ParameterizedTest
    @CsvSource({
        "git@git.example:acme/shop.git, https://git.example/acme/shop.git, false",
        "git@git.example:/acme/shop, https://git.example/acme/shop, false",
        "ssh://git@Git.Example:2222/a/b/c.git, https://git.example/a/b/c.git, false",
        "ssh://git@[2001:db8::1]:2222/shop.git, https://[2001:db8::1]/shop.git, false",
        "git@github.com:acme/shop.git, https://github.com/acme/shop.git, true",
        "ssh://git@ssh.github.com:443/acme/shop, https://github.com/acme/shop, true",
        "git@ssh.dev.azure.com:v3/acme/web/shop, https://dev.azure.com/acme/web/_git/shop, true"
    })
    void anSshUrlHasAnHttpsAddress(String ssh, String https, boolean service) throws URISyntaxException {
        assertThat(HttpsAddresses.of(new URIish(ssh), 443)).containsExactly(https);
        assertThat(HttpsAddresses.isPublicService(new URIish(ssh))).isEqualTo(service);
    }

    @ParameterizedTest
    @CsvSource({"10.1.2.3, true", "100.64.0.1, true", "fd00::1, true", "100.128.0.1, false", "2001:db8::1, false"})
    void onlyReservedAddressesAreInternal(String address, boolean internal) {
        assertThat(VisibilityProbe.isInternal(InetAddress.ofLiteral(address))).isEqualTo(internal);
    }
}
