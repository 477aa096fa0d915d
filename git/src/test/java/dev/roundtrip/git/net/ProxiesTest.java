package dev.roundtrip.git.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.git.ExplainedException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxiesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                    | git.example    | true
            *                     | git.example    | false
            a.example, GIT.example | git.example   | false
            example               | git.example    | false
            .example              | git.example    | false
            *.example             | git.example    | false
            it.example            | git.example    | true
            git.example:443       | git.example    | false
            git.example:8443      | git.example    | true
            10.0.0.0/8            | 10.1.2.3       | false
            10.0.0.0/16           | 10.1.2.3       | true
            10.0.0.0/8,10.0.0.0/x | git.example    | true
            ::1                   | [::1]          | false
            [::1]:443             | [::1]          | false
            fd00::/8              | [fd12::1]      | false
            """)
    void noProxyExempts(String noProxy, String host, boolean proxied) throws ExplainedException {
        Proxies proxies = new Proxies(Map.of("HTTPS_PROXY", "proxy.example:3128", "no_proxy", noProxy));

        assertThat(proxies.plainProxyFor(new HttpOrigin("https", host, -1)).isPresent())
                .isEqualTo(proxied);
    }

    @Test
    void eachSchemeHasItsVariable() throws ExplainedException {
        Proxies proxies = new Proxies(Map.of("http_proxy", "http://ada:p%40s+s@w@proxy.example/"));

        assertThat(proxies.plainProxyFor(new HttpOrigin("http", "git.example", -1))
                        .orElseThrow())
                .extracting(ProxyUrl::host, ProxyUrl::port, ProxyUrl::user, ProxyUrl::password)
                .containsExactly("proxy.example", 80, "ada", "p@s+s@w");
        assertThat(proxies.plainProxyFor(new HttpOrigin("https", "git.example", -1)))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"socks5://ada:hunter2@proxy.example", "https://proxy.example", "http://ada:hunter2%@p", "p:x"})
    void anUnusableProxyIsNeverPassedBy(String url) {
        assertThatThrownBy(() -> new Proxies(Map.of("HTTPS_PROXY", url))
                        .plainProxyFor(new HttpOrigin("https", "git.example", -1)))
                .hasMessageStartingWith("HTTPS_PROXY is not")
                .hasMessageNotContaining("hunter2");
    }
}
