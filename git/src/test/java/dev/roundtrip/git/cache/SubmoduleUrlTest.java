package dev.roundtrip.git.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.remote.Credentials;
import dev.roundtrip.git.remote.Remote;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmoduleUrlTest {
    private static final Credentials OURS = Credentials.fromSecret(Map.of("password", new byte[] {'x'}));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            https://git.example/acme/shop.git | ../lib.git                        | https://git.example/acme/lib.git | true
            https://git.example/acme/shop/    | ../../other/./lib                 | https://git.example/other/lib    | true
            https://git.example/shop          | ./lib                             | https://git.example/shop/lib     | true
            git@git.example:acme/shop         | ../lib                            | git@git.example:acme/lib         | true
            git@git.example:shop              | ../lib                            | git@git.example:lib              | true
            ssh://git@git.example:2222/a/shop | ../lib                            | ssh://git@git.example:2222/a/lib | true
            file:///srv/shop                  | ../lib                            | file:///srv/lib                  | true
            https://git.example/shop          | https://GIT.example:443/lib       | https://git.example/lib          | true
            https://git.example/shop          | git@git.example:acme/lib          | https://git.example/acme/lib     | true
            git@git.example:shop              | https://git.example/acme/lib      | git@git.example:acme/lib         | true
            https://git.example/shop          | http://git.example/lib            | http://git.example/lib           | false
            https://git.example/shop          | https://git.example:8443/lib      | https://git.example:8443/lib     | false
            https://git.example/shop          | https://git.example@b.example/lib | https://git.example@b.example/lib | false
            git@git.example:shop              | https://b.example/lib             | https://b.example/lib            | false
            """)
    void credentialsStayOnTheirServer(String parent, String url, String resolved, boolean lent) throws GitException {
        assertThat(SubmoduleUrl.resolve(new Remote(parent, OURS), url))
                .isEqualTo(new Remote(resolved, lent ? OURS : Credentials.NONE));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ../../b.example/lib | leads out of the server
            git@b.example:lib   | no credentials go
            file:///srv/lib     | --allow-file-urls
            /srv/lib            | --allow-file-urls
            """)
    void refuses(String url, String message) {
        assertThatThrownBy(() -> SubmoduleUrl.resolve(new Remote("https://git.example/shop", OURS), url))
                .hasMessageContaining(message);
    }
}
